import { rmSync } from 'node:fs';
import type { Report } from '../../agents/events.ts';
import { FALLBACK } from '../../agents/registry.ts';
import { inheritedEnvironment } from '../../sessions/launching/environment.ts';
import { setupFailureId } from '../../sessions/setup-failure.ts';
import { assetPath } from '../../store/installed-assets.ts';
import { statePath } from '../../store/paths.ts';
import { writeAtomically } from '../../store/write.ts';
import { exportLines, shellLine, shellWord } from '../../text/shell.ts';
import { type OpenedWindow, splitBelow } from '../../tmux/windows.ts';
import { type Task, taskVariables } from '../record.ts';

export interface SetupPlan {
  steps: string[];
  /** Commands that each get a pane once every step has succeeded. */
  panes: string[];
}

/** Runs the set-up in a pane below the agent, which need not wait for it. */
export async function openSetupPane(task: Task, window: OpenedWindow, plan: SetupPlan): Promise<void> {
  const session = setupFailureId();
  const file = statePath('launches', `${session}.sh`);
  writeAtomically(file, launchScript(task, session, plan), { fsync: false });
  try {
    const command = ['/bin/sh', assetPath('shell', 'setup.sh'), file];
    await splitBelow(window.socket, window.pane, task.directory, command);
  } catch (error) {
    rmSync(file, { force: true });
    throw error;
  }
}

/** What `shell/setup.sh` reads. */
function launchScript(task: Task, session: string, { steps, panes }: SetupPlan): string {
  // The pane is a session only while it has a failure to show: one at work would make the task look busy.
  const opening: Report = {
    session,
    event: { type: 'launched', withPrompt: false, plain: true },
    facts: { agent: FALLBACK.name, name: 'set-up', directory: task.directory, quiet: true },
  };
  const calls = (name: string, commands: string[]) =>
    [':', ...commands.map((command) => shellLine([name, command]))].join(' && ');
  return [
    ...exportLines({ ...inheritedEnvironment(), ...taskVariables(task) }),
    `ad_session=${session}`,
    `ad_opening=${shellWord(JSON.stringify(opening))}`,
    `ad_steps() { ${calls('run_step', steps)}; }`,
    `ad_panes() { ${calls('open_pane', panes)}; }\n`,
  ].join('\n');
}
