import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describeCommand, type ProjectCommand, paneCommands, setupCommands } from '../../config/commands.ts';
import type { Project } from '../../config/load.ts';
import { untrusted } from '../../config/trust.ts';
import type { Warn } from '../../store/read.ts';
import type { OpenedWindow } from '../../tmux/windows.ts';
import type { Task } from '../record.ts';
import { openSetupPane } from './setup-pane.ts';

/** All of the commands, or nothing, with a note, if the user has not accepted one of them. */
export function ifTrusted(project: Project, commands: ProjectCommand[], note: Warn): string[] | undefined {
  const [first] = untrusted(project.repository, commands);
  if (!first) return commands.map(({ command }) => command);
  note(`Skipped the ${describeCommand(first)}. To accept it, run: ad trust`);
  return undefined;
}

/** It needs no trust: the command is ours, and git runs nothing that `.gitmodules` names. */
export function submoduleSteps(worktree: string): string[] {
  return existsSync(join(worktree, '.gitmodules')) ? ['git submodule update --init --recursive'] : [];
}

/** Starts whatever makes a task's worktree ready, and does not wait for it. */
export async function startSetup(
  project: Project,
  task: Task,
  window: OpenedWindow,
  note: Warn,
): Promise<void> {
  const setup = ifTrusted(project, await setupCommands(project, task.directory), note);
  const panes = (setup && ifTrusted(project, paneCommands(project), note)) ?? [];
  const steps = [...submoduleSteps(task.directory), ...(setup ?? [])];
  if (steps.length + panes.length > 0) await openSetupPane(task, window, { steps, panes });
}

/** For a worktree that has no window to run them in. */
export async function setupSteps(project: Project, worktree: string): Promise<string[]> {
  const commands = await setupCommands(project, worktree);
  return [...submoduleSteps(worktree), ...commands.map(({ command }) => command)];
}
