import { join } from 'node:path';
import { Failure, hasCode } from '../errors.ts';
import { headsRef, knownDefaultBranch } from '../git/branches.ts';
import type { Repository } from '../git/repository.ts';
import { askGit } from '../git/run.ts';
import { readText } from '../host/files.ts';
import { statePath } from '../store/paths.ts';
import type { Warn } from '../store/read.ts';
import { parseSettings } from './parse.ts';
import type { Settings } from './schema.ts';
import { isTable } from './values.ts';

export const PROJECT_FILE = '.ad.toml';

const USERS_ONLY = {
  tmux: 'one status line serves every repository',
  prices: 'a model costs the same in every repository',
};

export interface Project {
  repository: Repository;
  /** The user's settings, overridden by the project's. */
  settings: Settings;
  /** The project's alone. Commands in them need the user's trust. */
  own: Settings;
}

export function loadUserSettings(warn: Warn): Settings {
  const file = statePath('settings.toml');
  return parseSettings(readFile(file) ?? '', file, warn);
}

export async function loadProject(repository: Repository, warn: Warn): Promise<Project> {
  const user = loadUserSettings(warn);
  const text = await readProjectFile(repository, PROJECT_FILE);
  const file = projectFileName(repository, PROJECT_FILE);
  const own = parseSettings(text ?? '', file, warn);
  for (const [name, reason] of Object.entries(USERS_ONLY)) {
    if (name in own)
      warn(`${file}: [${name}] is ignored, since ${reason}. It goes in ${statePath('settings.toml')}.`);
  }
  return { repository, own, settings: overlay(user, own) as Settings };
}

/** Never read from a task's worktree, where an agent could switch off its own gates. */
export async function readProjectFile(repository: Repository, name: string): Promise<string | undefined> {
  if (!repository.bare) return readFile(join(repository.root, name));
  const branch = await knownDefaultBranch(repository);
  const input = `${branch ? headsRef(branch) : 'HEAD'}:${name}\n`;
  const answer = await askGit(
    repository.commonDir,
    ['cat-file', '--batch=%(objecttype)', '--follow-symlinks'],
    { input },
  );
  if (answer?.startsWith('tree\n')) throw folderInPlaceOf(projectFileName(repository, name));
  return answer?.startsWith('blob\n') ? answer.slice('blob\n'.length) : undefined;
}

/** Where `readProjectFile` looks, for messages. */
export function projectFileName({ bare, root, name: repository }: Repository, name: string): string {
  return bare ? `${name} on the default branch of ${repository}` : join(root, name);
}

function readFile(path: string): string | undefined {
  try {
    return readText(path);
  } catch (error) {
    throw hasCode(error, 'EISDIR') ? folderInPlaceOf(path) : error;
  }
}

function folderInPlaceOf(file: string): Failure {
  return new Failure(`${file} is a folder, where a file is expected.`, {
    hint: 'Move it away, then try again.',
  });
}

function overlay(under: unknown, over: unknown): unknown {
  if (!isTable(under) || !isTable(over)) return over ?? under;
  const keys = Object.keys({ ...under, ...over });
  return Object.fromEntries(keys.map((key) => [key, overlay(under[key], over[key])]));
}
