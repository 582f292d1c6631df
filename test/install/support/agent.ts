import { join } from 'node:path';
import { installStandIn, standInOf } from '../../support/stand-in.ts';

/** Makes a task whose stand-in knows only what the real agent would: its environment, and the plugin it was handed. */
export async function startAgent(box, name) {
  installStandIn(box);
  await box.ad('new', name, '-d', '-a', 'claude');
  const { id, pid, pane, args, env } = await standInOf(box, name);
  const plugin = args[args.indexOf('--plugin-dir') + 1];
  const { hooks } = JSON.parse(box.read(join(plugin, 'hooks/hooks.json')));
  const run = (program, words, options) => box.run(program, words, { cwd: env.PWD, env, ...options });
  const fire = (event, fields = {}) =>
    run('/bin/sh', ['-c', hooks[event][0].hooks[0].command], {
      input: JSON.stringify({ session_id: id, cwd: env.PWD, hook_event_name: event, ...fields }),
      env: { ...env, CLAUDE_PID: String(pid), CLAUDE_PLUGIN_ROOT: plugin },
    });
  const bash = (command) => ({ tool_name: 'Bash', tool_input: { command } });
  await fire('SessionStart');
  return {
    id,
    worktree: env.PWD,
    run,
    fire,
    askFor: (command) => fire('PermissionRequest', bash(command)),
    attempt: (command) => fire('PreToolUse', bash(command)),
    commit: (message) => run('git', ['commit', '--allow-empty', '-m', message]),
    exit: (code) => box.tmux('send-keys', '-t', pane, String(code), 'Enter'),
  };
}
