import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Report } from '../../agents/events.ts';
import { FALLBACK } from '../../agents/registry.ts';
import type { Changes } from '../../checks/environment.ts';
import { isolatedIn } from '../../checks/environment.ts';
import {
  describeCommand,
  type ProjectCommand,
  paneCommands,
  setupCommands,
  submoduleSteps,
} from '../../config/commands.ts';
import type { Project } from '../../config/load.ts';
import { PROJECT_FILE } from '../../config/load.ts';
import { untrusted } from '../../config/trust.ts';
import { inheritedEnvironment } from '../../sessions/launching/environment.ts';
import { setupFailureId } from '../../sessions/setup-failure.ts';
import { assetPath } from '../../store/installed-assets.ts';
import { statePath } from '../../store/paths.ts';
import type { Warn } from '../../store/read.ts';
import { writeAtomically } from '../../store/write.ts';
import { exportLines, shellLine, shellWord } from '../../text/shell.ts';
import { type OpenedWindow, splitBelow } from '../../tmux/windows.ts';
import { type Task, taskVariables } from '../record.ts';

/** Each lists dependencies, and does not tell how the project installs them. */
const MANIFESTS = [
  'requirements.txt',
  'pyproject.toml',
  'setup.py',
  'Pipfile',
  'Gemfile',
  'composer.json',
  'mix.exs',
];

/** All of the commands, or nothing, with a note, if the user has not accepted one of them. */
export function ifTrusted(project: Project, commands: ProjectCommand[], note: Warn): string[] | undefined {
  const [first] = untrusted(project.repository, commands);
  if (!first) return commands.map(({ command }) => command);
  note(`Skipped the ${describeCommand(first)}. To accept it, run: ad trust`);
  return undefined;
}

/** Starts whatever makes a task's worktree ready, and does not wait for it. */
export async function startSetup(
  project: Project,
  task: Task,
  window: OpenedWindow,
  note: Warn,
): Promise<void> {
  const commands = await setupCommands(project, task.directory);
  const unknown =
    !project.settings.worktrees?.setup &&
    commands.length === 0 &&
    MANIFESTS.find((name) => existsSync(join(task.directory, name)));
  if (unknown)
    note(`Nothing was installed for ${unknown}. Say how in ${PROJECT_FILE}: [worktrees] setup = ["…"]`);
  const setup = ifTrusted(project, commands, note);
  const panes = (setup && ifTrusted(project, paneCommands(project), note)) ?? [];
  const steps = [...submoduleSteps(task.directory), ...(setup ?? [])];
  if (steps.length + panes.length > 0) await openSetupPane(task, window, { steps, panes });
}

/** For a worktree that has no window to run them in. */
export async function setupSteps(project: Project, worktree: string): Promise<string[]> {
  const commands = await setupCommands(project, worktree);
  return [...submoduleSteps(worktree), ...commands.map(({ command }) => command)];
}

interface SetupPlan {
  steps: string[];
  /** Commands that each get a pane once every step has succeeded. */
  panes: string[];
}

/** Runs the set-up in a pane below the agent, which need not wait for it. */
async function openSetupPane(task: Task, window: OpenedWindow, plan: SetupPlan): Promise<void> {
  const session = setupFailureId();
  const file = statePath('launches', `${session}.sh`);
  writeAtomically(
    file,
    launchScript(task, session, plan, await isolatedIn(task.repository, task.directory)),
    { fsync: false },
  );
  try {
    const command = ['/bin/sh', assetPath('shell', 'setup.sh'), file];
    await splitBelow(window.socket, window.pane, task.directory, command);
  } catch (error) {
    rmSync(file, { force: true });
    throw error;
  }
}

/** What `shell/setup.sh` reads. */
function launchScript(task: Task, session: string, { steps, panes }: SetupPlan, changes: Changes): string {
  // The pane is a session only while it has a failure to show: one at work would make the task look busy.
  const opening: Report = {
    session,
    event: { type: 'launched', withPrompt: false, plain: true },
    facts: { agent: FALLBACK.name, name: 'set-up', directory: task.directory, quiet: true },
  };
  const calls = (name: string, commands: string[]) =>
    [':', ...commands.map((command) => shellLine([name, command]))].join(' && ');
  // With the primary checkout's virtualenv active, an install would change that.
  const variables = Object.entries({ ...inheritedEnvironment(), ...changes, ...taskVariables(task) }).filter(
    ([name]) => /^[A-Za-z_]\w*$/.test(name),
  );
  return [
    ...exportLines(Object.fromEntries(variables.map(([name, value]) => [name, value ?? '']))),
    ...variables.flatMap(([name, value]) => (value === undefined ? `unset ${name}` : [])),
    `ad_session=${session}`,
    `ad_opening=${shellWord(JSON.stringify(opening))}`,
    `ad_steps() { ${calls('run_step', steps)}; }`,
    `ad_panes() { ${calls('open_pane', panes)}; }\n`,
  ].join('\n');
}
