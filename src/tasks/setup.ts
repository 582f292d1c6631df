import { describeCommand, setupCommands } from '../config/commands.ts';
import type { Project } from '../config/load.ts';
import { untrusted } from '../config/trust.ts';
import { shipped } from '../host/installation.ts';
import type { Warn } from '../store/read.ts';
import { type OpenedWindow, splitBelow } from '../tmux/windows.ts';
import { type Task, taskVariables } from './record.ts';

/** The commands that make a worktree ready, or none, with a note, if the user has not accepted them. */
export async function trustedSetup(project: Project, worktree: string, note: Warn): Promise<string[]> {
  const commands = await setupCommands(project, worktree);
  const [first] = untrusted(project.repository, commands);
  if (!first) return commands.map(({ command }) => command);
  note(`Skipped the ${describeCommand(first)}. To accept it, run: ad trust`);
  return [];
}

/** Runs the set-up in a pane below the agent, which need not wait for it. */
export async function startSetup(task: Task, window: OpenedWindow, commands: string[]): Promise<void> {
  const variables = Object.entries(taskVariables(task)).map(([name, value]) => `${name}=${value}`);
  const command = ['env', ...variables, '/bin/sh', shipped('shell', 'setup.sh'), ...commands];
  await splitBelow(window.socket, window.pane, task.directory, command);
}
