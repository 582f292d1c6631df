import { hookScript, json, manifest, PLUGIN } from './parts.ts';

const REPORTED = [
  ...['SessionStart', 'UserPromptSubmit', 'PostToolUseFailure', 'SubagentStart', 'SubagentStop'],
  ...['Stop', 'StopFailure', 'SessionEnd'],
];
const DAY_SECONDS = 86_400;

function run(mode: string, { before = '', timeout }: { before?: string; timeout?: number } = {}): object {
  // Sourced, so that the shell which Claude Code starts is the only one.
  // Were it gone, as with the state folder, the shell's exit code would block every prompt and tool.
  const script = `"\${CLAUDE_PLUGIN_ROOT}/hooks/hook.sh"`;
  const command = `${before}set -- claude "$CLAUDE_PID" ${mode}; [ ! -r ${script} ] || . ${script}`;
  return { hooks: [{ type: 'command', command, timeout }] };
}

export function files(): Record<string, string> {
  // Only an interactive session shows its dialog while the hook waits. Any other would just hang.
  const before = 'mode=report; [ "$CLAUDE_CODE_ENTRYPOINT" = cli ] && mode=dialog; ';
  const hooks = {
    ...Object.fromEntries(REPORTED.map((event) => [event, [run('report')]])),
    PreToolUse: [run('gate')],
    PermissionRequest: [run('$mode', { before, timeout: DAY_SECONDS })],
    PostToolUse: [run('report'), { matcher: 'ExitPlanMode', ...run('advise') }],
  };
  const { description, author: owner } = manifest();
  const plugins = [{ name: PLUGIN, description, source: './adapters/claude-code' }];
  return {
    '.claude-plugin/marketplace.json': json({ name: PLUGIN, owner, metadata: { description }, plugins }),
    'adapters/claude-code/.claude-plugin/plugin.json': json(manifest()),
    'adapters/claude-code/hooks/hooks.json': json({ hooks }),
    'adapters/claude-code/hooks/hook.sh': hookScript(),
  };
}
