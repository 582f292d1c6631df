import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../errors.ts';
import { readBranchNames } from '../git/branches.ts';
import type { Repository } from '../git/repository.ts';
import { statePath } from '../store/paths.ts';
import type { Warn } from '../store/read.ts';
import { parseSettings } from './parse.ts';
import type { ReadFile } from './project-files.ts';
import { filesOfBase, readFile } from './project-files.ts';
import type { Settings } from './schema.ts';
import { isTable } from './values.ts';

export const PROJECT_FILE = '.ad.toml';

const USERS_ONLY = {
  tmux: 'one status line serves every repository',
  hosts: 'a repository must not say where its code is sent',
  prices: 'a model costs the same in every repository',
};

export interface Project {
  repository: Repository;
  /** The user's settings, overridden by the project's. */
  settings: Settings;
  /** The project's alone. Commands in them need the user's trust. */
  own: Settings;
  /** The branch whose files these are. */
  base: string | undefined;
  defaultBranch: string | undefined;
  read: ReadFile;
  /** The test command that a change's own files suggest, where the base's suggest another. */
  inferredTest?: { command: string; file: string };
}

export function loadUserSettings(warn: Warn): Settings {
  const file = statePath('settings.toml');
  return parseSettings(readFile(file) ?? '', file, warn);
}

/** The project as a base has it; left out, the branch on which new tasks land. */
export async function loadProject(repository: Repository, warn: Warn, wanted?: string): Promise<Project> {
  if (!existsSync(repository.commonDir)) {
    throw new Failure(`The repository ${repository.root} is gone.`, {
      code: 'not_found',
      hint: 'If it has moved, run this again from inside it.',
    });
  }
  const branches = await readBranchNames(repository);
  const { local, defaultBranch } = branches;
  const user = loadUserSettings(warn);
  const file = projectFileName(repository, PROJECT_FILE);
  const usual = filesOfBase(repository, branches);
  const load = async (base: string | undefined, tell: Warn): Promise<Project> => {
    const read = base ? filesOfBase(repository, branches, base) : usual;
    // A release branch may be older than the file.
    const fallback =
      base && defaultBranch && base !== defaultBranch && filesOfBase(repository, branches, defaultBranch);
    const text = (await read(PROJECT_FILE)) ?? (fallback ? await fallback(PROJECT_FILE) : undefined);
    const own = parseSettings(text ?? '', file, tell);
    return {
      repository,
      own,
      settings: overlay(user, own) as Settings,
      base: base ?? defaultBranch,
      defaultBranch,
      read,
    };
  };
  const isLocal = (name: string | undefined) => name !== undefined && local.includes(name);
  const first = await load(isLocal(wanted) ? wanted : undefined, warn);
  const configured = first.settings.worktrees?.base;
  const project =
    !wanted && isLocal(configured) && configured !== defaultBranch ? await load(configured, () => {}) : first;
  for (const [name, reason] of Object.entries(USERS_ONLY)) {
    if (name in project.own)
      warn(`${file}: [${name}] is ignored, since ${reason}. It goes in ${statePath('settings.toml')}.`);
  }
  return project;
}

/** What to call one of a project's files in messages. */
export function projectFileName({ bare, root, name: repository }: Repository, name: string): string {
  return bare ? `${name} on the default branch of ${repository}` : join(root, name);
}

export function overlay(under: unknown, over: unknown): unknown {
  if (!isTable(under) || !isTable(over)) return over ?? under;
  const keys = Object.keys({ ...under, ...over });
  return Object.fromEntries(keys.map((key) => [key, overlay(under[key], over[key])]));
}
