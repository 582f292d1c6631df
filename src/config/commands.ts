import { join } from 'node:path';
import { readText } from '../host/files.ts';
import { shellLine } from '../text/shell.ts';
import { PROJECT_FILE, type Project, readProjectFile } from './load.ts';
import { inferCommand } from './recipes.ts';

/** A shell command that `ad` would run for a project. */
export interface ProjectCommand {
  purpose: 'test' | 'set-up' | 'pane' | 'teardown' | 'agent' | 'notification';
  command: string;
  /** The repository's file that it comes from. The user's own settings need no trust, and have none. */
  file?: string;
}

/** `worktree` is consulted last, for the task that brings a project its first tests. */
export async function testCommand(project: Project, worktree?: string): Promise<ProjectCommand | undefined> {
  const { settings, own, repository } = project;
  const command = settings.test?.command;
  if (command) return { purpose: 'test', command, file: own.test?.command ? PROJECT_FILE : undefined };
  const inferred =
    (await inferCommand('test', (name) => readProjectFile(repository, name))) ??
    (worktree ? await inferCommand('test', readerIn(worktree)) : undefined);
  return inferred && { purpose: 'test', ...inferred };
}

export async function setupCommands(project: Project, worktree?: string): Promise<ProjectCommand[]> {
  const { settings, repository } = project;
  if (settings.worktrees?.setup) return listedCommands(project, 'setup', 'set-up');
  const read = worktree ? readerIn(worktree) : (name: string) => readProjectFile(repository, name);
  const inferred = await inferCommand('setup', read);
  return inferred ? [{ purpose: 'set-up', ...inferred }] : [];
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

function readerIn(directory: string): (name: string) => Promise<string | undefined> {
  return async (name) => readText(join(directory, name));
}
