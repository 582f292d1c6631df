import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../src/host/processes.ts';
import { recordedScreen } from './recordings.ts';
import { ROOT } from './sandbox.ts';

const PLUGIN = join(ROOT, 'adapters/claude-code');

/** Runs the plugin's hook for a payload, as Claude Code does. */
export function fireHook(box, payload, env = {}) {
  const { hooks } = JSON.parse(readFileSync(join(PLUGIN, 'hooks/hooks.json'), 'utf8'));
  const { command } = (hooks[payload.hook_event_name] ?? hooks.Stop)[0].hooks[0];
  const input = typeof payload === 'string' ? payload : `${JSON.stringify(payload)}\n`;
  return box.run('/bin/sh', ['-c', command], {
    input,
    cwd: env.PWD,
    env: { CLAUDE_PLUGIN_ROOT: PLUGIN, ...env },
  });
}

/** A program of that name that notes how it was started, then exits with whatever code is typed to it. */
export function installStandIn(box, name = 'claude') {
  box.write(
    join(box.bin, name),
    `#!/bin/sh
note=${box.root}/started-\${AD_TASK:-none}
env -0 >"$note.env" && printf '%s\\0' $$ "$@" >"$note.part" && mv "$note.part" "$note"
echo "the stand-in of $AD_TASK"
read -r code
exit "$code"
`,
  );
}

/** The stand-in that a task started, with a way to fire hooks as that process. */
export async function standInOf(box, task) {
  const note = join(box.root, `started-${task}`);
  if (!(await until(() => existsSync(note), 20_000))) throw new Error(`No agent started for ${task}`);
  const [pid, ...args] = box.read(note).split('\0').slice(0, -1);
  const pairs = box.read(`${note}.env`).split('\0').slice(0, -1);
  const env = Object.fromEntries(
    pairs.map((pair) => [pair.split('=', 1)[0], pair.slice(pair.indexOf('=') + 1)]),
  );
  const id = env.AD_LAUNCH;
  const fire = (event, fields = {}, more = {}) =>
    fireHook(
      box,
      { session_id: id, cwd: env.PWD, hook_event_name: event, ...fields },
      { ...env, CLAUDE_PID: pid, ...more },
    );
  const askFor = (command) => fire('PermissionRequest', { tool_name: 'Bash', tool_input: { command } });
  // As in an interactive Claude Code, the hook waits, and prints the answer.
  const awaitAnswer = (tool_name, tool_input) =>
    fire('PermissionRequest', { tool_name, tool_input }, { CLAUDE_CODE_ENTRYPOINT: 'cli' });
  return { id, pid: Number(pid), pane: env.TMUX_PANE, args, env, fire, askFor, awaitAnswer };
}

/** Makes a task whose stand-in has opened its conversation. */
export async function agentTask(box, name, ...flags) {
  installStandIn(box);
  await box.ad('new', name, '-d', '-a', 'claude', '--no-skill', ...flags);
  const agent = await standInOf(box, name);
  await agent.fire('SessionStart');
  return agent;
}

/** Draws one of Claude Code's recorded screens in a stand-in's pane. */
export async function show(box, { pane }, name) {
  const tty = await box.tmux('display', '-p', '-t', pane, '#{pane_tty}');
  box.write(tty, `\x1b[H\x1b[2J${recordedScreen('claude-code', name).trimEnd()}`);
}
