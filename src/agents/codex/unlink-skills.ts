import { lstatSync, readlinkSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { restoreOriginal } from '../../config/install-manifest.ts';
import type { Repository } from '../../git/repository.ts';
import { listWorktrees } from '../../git/worktrees.ts';
import { asText, linesOf, readBytes, rewriteBytes } from '../../host/bytes.ts';
import { ifPresent, removeIfEmpty } from '../../host/files.ts';
import { homeWord } from '../../host/home.ts';
import type { Leftover } from '../plugin.ts';
import { PLUGIN_NAME } from '../skills.ts';
import { excludeFile, skillsLink } from './skills.ts';

/** The links to our skills in a repository's worktrees, and the lines that hide them from git. */
export async function skillLeftovers(repository: Repository): Promise<Leftover[]> {
  const worktrees = (await listWorktrees(repository)).map(({ directory }) => directory);
  const patterns = worktrees.map((worktree) => `/${relative(worktree, skillsLink(worktree))}`);
  return [
    ...worktrees.filter((worktree) => isOurs(skillsLink(worktree))).map(linkIn),
    ...excluded(excludeFile(repository), new Set([`/.agents/skills/${PLUGIN_NAME}`, ...patterns])),
  ];
}

function isOurs(link: string): boolean {
  const isLink = ifPresent(() => lstatSync(link))?.isSymbolicLink() ?? false;
  return isLink && readlinkSync(link).endsWith('/adapters/codex/skills');
}

function linkIn(worktree: string): Leftover {
  const link = skillsLink(worktree);
  return {
    action: `Remove the link ${homeWord(link)}`,
    remove() {
      rmSync(link);
      // Folders that the project reaches through links of its own stay.
      if (dirname(link) !== join(worktree, '.agents', 'skills')) return;
      removeIfEmpty(dirname(link));
      removeIfEmpty(dirname(dirname(link)));
    },
  };
}

function excluded(file: string, patterns: Set<string>): Leftover[] {
  const lines = () => linesOf(readBytes(file) ?? '');
  const patternOf = (line: string) => asText(line).trimEnd();
  const found = lines()
    .map(patternOf)
    .filter((pattern) => patterns.has(pattern));
  if (found.length === 0) return [];
  const remove = () => {
    rewriteBytes(
      file,
      lines()
        .filter((line) => !patterns.has(patternOf(line)))
        .join(''),
    );
    restoreOriginal(file);
  };
  return [{ action: `Remove from ${homeWord(file)}: ${found.join(', ')}`, remove }];
}
