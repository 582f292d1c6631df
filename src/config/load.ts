import { join } from 'node:path';
import { headsRef, knownDefaultBranch } from '../git/branches.ts';
import type { Repository } from '../git/repository.ts';
import { askGit } from '../git/run.ts';
import { readText } from '../host/files.ts';
import { statePath } from '../store/paths.ts';
import type { Warn } from '../store/read.ts';
import { parseSettings } from './parse.ts';
import type { Settings } from './schema.ts';

export const PROJECT_FILE = '.ad.toml';

export interface Project {
  repository: Repository;
  /** The user's settings, overridden by the project's. */
  settings: Settings;
  /** The project's alone. Commands in them need the user's trust. */
  own: Settings;
}

export function loadUserSettings(warn: Warn): Settings {
  const file = statePath('settings.toml');
  return parseSettings(readText(file) ?? '', file, warn);
}

export async function loadProject(repository: Repository, warn: Warn): Promise<Project> {
  const user = loadUserSettings(warn);
  const text = await readProjectFile(repository, PROJECT_FILE);
  const own = parseSettings(text ?? '', join(repository.root, PROJECT_FILE), warn);
  return { repository, own, settings: overlay(user, own) as Settings };
}

/** Never read from a task's worktree, where an agent could switch off its own gates. */
export async function readProjectFile(repository: Repository, name: string): Promise<string | undefined> {
  if (!repository.bare) return readText(join(repository.root, name));
  const branch = await knownDefaultBranch(repository);
  return askGit(repository.commonDir, ['cat-file', 'blob', `${branch ? headsRef(branch) : 'HEAD'}:${name}`]);
}

function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function overlay(under: unknown, over: unknown): unknown {
  if (!isTable(under) || !isTable(over)) return over ?? under;
  const keys = Object.keys({ ...under, ...over });
  return Object.fromEntries(keys.map((key) => [key, overlay(under[key], over[key])]));
}
