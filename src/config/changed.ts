import { isDeepStrictEqual } from 'node:util';
import { Failure } from '../errors.ts';
import { headsRef } from '../git/branches.ts';
import { askGit } from '../git/run.ts';
import { checkCommands, inferCommand } from './commands.ts';
import { loadUserSettings, overlay, PROJECT_FILE, type Project } from './load.ts';
import { parseSettings } from './parse.ts';
import { filesAt, filesIn, isSameText, type ReadFile } from './project-files.ts';
import type { Settings } from './schema.ts';
import { untrusted } from './trust.ts';

// Work may change how the project is set up and tested, and is then tested in its own way. It cannot change the gates.

const quietly = (): void => {};

/** The project with the commands that a change to its files gives it. They still need the user's trust. */
export async function withChange(given: Project, before: ReadFile, after: ReadFile): Promise<Project> {
  const project = await withChangedSettings(given, before, after);
  const inferredTest = await changedInference(project, before, after);
  return inferredTest ? { ...project, inferredTest } : project;
}

/** Work that leaves no sign of any tests is still tested in the old way. */
async function changedInference(
  { settings }: Project,
  before: ReadFile,
  after: ReadFile,
): Promise<Project['inferredTest']> {
  if (settings.test?.command) return undefined;
  const [was, is] = await Promise.all([inferCommand('test', before), inferCommand('test', after)]);
  return was && was.command !== is?.command ? is : undefined;
}

async function withChangedSettings(project: Project, before: ReadFile, after: ReadFile): Promise<Project> {
  const [old, now] = await Promise.all([before(PROJECT_FILE), after(PROJECT_FILE)]);
  if (isSameText(old, now)) return project;
  const [was, is] = [settingsIfValid(old), requireValid(now)];
  const changed = <T>(pick: (settings: Settings) => T) =>
    isDeepStrictEqual(pick(was), pick(is)) ? undefined : pick(is);
  const change = {
    test: { command: changed(({ test }) => test?.command), timeout: changed(({ test }) => test?.timeout) },
    worktrees: { setup: changed(({ worktrees }) => worktrees?.setup) },
  };
  const own = overlay(project.own, change) as Settings;
  return { ...project, own, settings: overlay(loadUserSettings(quietly), own) as Settings };
}

/** The same for what a worktree has changed since it parted from the base. */
export async function withChangeIn(project: Project, worktree: string | undefined): Promise<Project> {
  const { repository, base, read } = project;
  if (!worktree || !base || worktree === repository.root) return project;
  const files = filesIn(worktree);
  const text = await files(PROJECT_FILE);
  const isSame = text === undefined || isSameText(text, await read(PROJECT_FILE));
  if (isSame && !(await changedInference(project, read, files))) return project;
  const fork = await askGit(worktree, ['merge-base', 'HEAD', headsRef(base)]);
  return fork ? withChange(project, filesAt(worktree, fork), files) : project;
}

/** Until the user has accepted a worktree's own commands, it is tested with the base's. */
export async function withAcceptedChangeIn(project: Project, worktree: string | undefined): Promise<Project> {
  const changed = await withChangeIn(project, worktree).catch((error) => {
    if (error instanceof Failure) return project;
    throw error;
  });
  if (changed === project) return project;
  const commands = await checkCommands(changed, worktree);
  return untrusted(project.repository, commands).length === 0 ? changed : project;
}

function settingsIfValid(text: string | undefined): Settings {
  try {
    return parseSettings(text ?? '', PROJECT_FILE, quietly);
  } catch {
    return {};
  }
}

/** On the base, a file that cannot be read would stop every commit and every merge. */
function requireValid(text: string | undefined): Settings {
  try {
    return parseSettings(text ?? '', PROJECT_FILE, quietly);
  } catch (error) {
    throw error instanceof Failure ? new Failure(error.message, { ...error, fault: 'task' }) : error;
  }
}
