import { cpSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import ignore from 'ignore';
import { readProjectFile } from '../config/load.ts';
import type { Repository } from '../git/repository.ts';
import { entries, git } from '../git/run.ts';

const DEFAULT_PATTERNS = '.env*\n.claude/settings.local.json\nCLAUDE.local.md\n';

export interface IgnoredFiles {
  /** Those that `.worktreeinclude` asks for. A folder ends in a slash. */
  included: string[];
  others: string[];
}

export async function ignoredFilesIn(repository: Repository, directory: string): Promise<IgnoredFiles> {
  const [written, listing] = await Promise.all([
    readProjectFile(repository, '.worktreeinclude'),
    git(directory, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']),
  ]);
  const patterns = (written ?? DEFAULT_PATTERNS).trimStart().split(/\r?\n/);
  const wanted = ignore({ ignorecase: false }).add(patterns);
  const sorted: IgnoredFiles = { included: [], others: [] };
  const sort = (path: string): void => {
    if (wanted.ignores(path)) sorted.included.push(path);
    // Only a folder that a pattern names is opened, so that `.env*` does not search node_modules.
    else if (path.endsWith('/') && patterns.some((pattern) => pattern.replace(/^\//, '').startsWith(path))) {
      for (const entry of readdirSync(join(directory, path), { withFileTypes: true })) {
        sort(path + entry.name + (entry.isDirectory() ? '/' : ''));
      }
    } else sorted.others.push(path);
  };
  const paths = entries(listing);
  // git names a folder that merely holds nothing but ignored files, and then those files too.
  for (const [index, path] of paths.entries()) {
    if (!path.endsWith('/') || !paths[index + 1]?.startsWith(path)) sort(path);
  }
  return sorted;
}

export function copyFiles(paths: string[], from: string, to: string): void {
  const isCopyable = (path: string) => !lstatSync(path).isSocket() && !lstatSync(path).isFIFO();
  for (const path of paths) {
    const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter: isCopyable };
    if (!lstatSync(join(to, path), { throwIfNoEntry: false }))
      cpSync(join(from, path), join(to, path), options);
  }
}

/** Copies ignored files such as `.env` from the primary checkout, and returns their paths. */
export async function copyIncluded(repository: Repository, worktree: string): Promise<string[]> {
  if (repository.bare) return [];
  const { included } = await ignoredFilesIn(repository, repository.root);
  copyFiles(included, repository.root, worktree);
  return included;
}
