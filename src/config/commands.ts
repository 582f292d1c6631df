import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import recipes from '../../worktrees/recipes.json';
import { shellLine } from '../text/shell.ts';
import { PROJECT_FILE, type Project } from './load.ts';
import type { ReadFile } from './project-files.ts';
import { filesIn } from './project-files.ts';

interface Recipe {
  /** It applies if one of these exists… */
  files: string[];
  /** …with a line that matches this… */
  containing?: string;
  /** …and package.json has this script. */
  script?: string;
  command: string;
}

interface Inferred {
  command: string;
  /** The file that suggested it. */
  file: string;
}

/** A worktree's path, or the files of a commit. */
type Files = string | ReadFile;

const packageSchema = z.object({ scripts: z.record(z.string(), z.string()) });

/** The command of the first recipe that fits the project's files. */
export async function inferCommand(
  purpose: keyof typeof recipes,
  read: ReadFile,
): Promise<Inferred | undefined> {
  const candidates: Recipe[] = recipes[purpose];
  for (const { files, containing, script, command } of candidates) {
    for (const file of files) {
      const text = await read(file);
      if (text === undefined || (containing && !new RegExp(containing, 'm').test(text))) continue;
      if (!script || hasScript(await read('package.json'), script)) return { command, file };
    }
  }
  return undefined;
}

function hasScript(manifest: string | undefined, name: string): boolean {
  if (manifest === undefined) return false;
  try {
    const script = packageSchema.safeParse(JSON.parse(manifest.trimStart())).data?.scripts[name];
    // `npm init` writes a test script that only says there is none.
    return script !== undefined && !script.includes('no test specified');
  } catch {
    // Running the script will show what is wrong with the file; skipping it would wave the work through.
    return true;
  }
}

/** A shell command that `ad` would run for a project. */
export const projectCommandSchema = z.object({
  purpose: z.enum(['test', 'set-up', 'pane', 'teardown', 'agent', 'notification', 'commit-lint']),
  command: z.string(),
  /** The repository's file that it comes from. The user's own settings need no trust, and have none. */
  file: z.optional(z.string()),
});
export type ProjectCommand = z.infer<typeof projectCommandSchema>;

/** `worktree` is consulted last, for the task that brings a project its first tests. */
export async function testCommand(project: Project, worktree?: Files): Promise<ProjectCommand | undefined> {
  const { settings, own, read } = project;
  const command = settings.test?.command;
  if (command) return { purpose: 'test', command, file: own.test?.command ? PROJECT_FILE : undefined };
  const inferred =
    project.inferredTest ??
    (await inferCommand('test', read)) ??
    (worktree ? await inferCommand('test', readerIn(worktree)) : undefined);
  return inferred && { purpose: 'test', ...inferred };
}

export async function setupCommands(project: Project, worktree?: Files): Promise<ProjectCommand[]> {
  if (project.settings.worktrees?.setup) return listedCommands(project, 'setup', 'set-up');
  const inferred = await inferCommand('setup', worktree ? readerIn(worktree) : project.read);
  return inferred ? [{ purpose: 'set-up', ...inferred }] : [];
}

/** What a clean checkout runs to reach a verdict: nothing without tests, else the set-up and then they. */
export async function checkCommands(project: Project, worktree?: Files): Promise<ProjectCommand[]> {
  const test = await testCommand(project, worktree);
  return test ? [...(await setupCommands(project, worktree)), test] : [];
}

/** It needs no trust: the command is ours, and git runs nothing that `.gitmodules` names. */
export function submoduleSteps(worktree: string): string[] {
  return existsSync(join(worktree, '.gitmodules')) ? ['git submodule update --init --recursive'] : [];
}

export function paneCommands(project: Project): ProjectCommand[] {
  return listedCommands(project, 'panes', 'pane');
}

export function teardownCommands(project: Project): ProjectCommand[] {
  return listedCommands(project, 'teardown', 'teardown');
}

function listedCommands(
  { settings, own }: Project,
  key: 'setup' | 'panes' | 'teardown',
  purpose: ProjectCommand['purpose'],
): ProjectCommand[] {
  const file = own.worktrees?.[key] ? PROJECT_FILE : undefined;
  return (settings.worktrees?.[key] ?? []).map((command) => ({ purpose, command, file }));
}

/** Everything that runs in a task's worktree between its making and its removal. */
export async function worktreeCommands(project: Project, worktree?: string): Promise<ProjectCommand[]> {
  return [
    ...(await setupCommands(project, worktree)),
    ...paneCommands(project),
    ...teardownCommands(project),
  ];
}

/** How the project's own file starts an agent, if it says. */
export function agentCommand({ own, settings }: Project, agent: string): ProjectCommand[] {
  if (!own.agents?.[agent]) return [];
  const { command = agent, args = [], resume = [] } = settings.agents?.[agent] ?? {};
  return [{ purpose: 'agent', command: shellLine([command, ...args, ...resume]), file: PROJECT_FILE }];
}

export function notificationCommand({ own }: Project): ProjectCommand[] {
  const command = own.notifications?.command;
  return command ? [{ purpose: 'notification', command, file: PROJECT_FILE }] : [];
}

export async function allCommands(project: Project, worktree?: string): Promise<ProjectCommand[]> {
  const test = await testCommand(project, worktree);
  return [
    ...(await worktreeCommands(project, worktree)),
    ...(test ? [test] : []),
    ...notificationCommand(project),
    ...Object.keys(project.own.agents ?? {}).flatMap((agent) => agentCommand(project, agent)),
  ];
}

export function describeCommand({ purpose, command, file }: ProjectCommand): string {
  return `${purpose}: ${command}${file ? `  (from ${file})` : ''}`;
}

function readerIn(files: Files): ReadFile {
  return typeof files === 'string' ? filesIn(files) : files;
}
