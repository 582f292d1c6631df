import { hookMode, TIMEOUTS } from '../../src/agents/codex/launch.ts';
import { hookScript, json, manifest, PLUGIN } from './parts.ts';

function run(event: string, timeout: number): object[] {
  // Codex asks for a new review whenever this text changes, so the logic is in the script.
  const command = `exec /bin/sh "\${PLUGIN_ROOT}/hooks/plugin-hook.sh" ${hookMode(event)}`;
  return [{ hooks: [{ type: 'command', command, timeout }] }];
}

export function files(): Record<string, string> {
  const hooks = Object.entries(TIMEOUTS).map(([event, timeout]) => [event, run(event, timeout)]);
  const contents = { skills: './skills/', hooks: './hooks/plugin-hooks.json' };
  const plugins = [{ name: PLUGIN, source: { source: 'local', path: './adapters/codex' } }];
  return {
    '.agents/plugins/marketplace.json': json({ name: PLUGIN, plugins }),
    'adapters/codex/.codex-plugin/plugin.json': json({ ...manifest(), ...contents }),
    'adapters/codex/hooks/plugin-hooks.json': json({ hooks: Object.fromEntries(hooks) }),
    'adapters/codex/hooks/hook.sh': hookScript(),
  };
}
