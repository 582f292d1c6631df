import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { sessionFileSchema } from '../src/sessions/record.ts';

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

const CLAUDE_EVENTS = [
  ...[
    'SessionStart',
    'UserPromptSubmit',
    'PreToolUse',
    'PermissionRequest',
    'PostToolUse',
    'PostToolUseFailure',
  ],
  ...['SubagentStart', 'SubagentStop', 'Stop', 'StopFailure', 'SessionEnd'],
];

function claudeHooks(): string {
  // Sourced, so that the shell which Claude Code starts is the only one.
  const run = (mode = 'report') => ({
    hooks: [
      {
        type: 'command',
        command: `set -- claude "$CLAUDE_PID" ${mode}; . "\${CLAUDE_PLUGIN_ROOT}/hooks/hook.sh"`,
      },
    ],
  });
  const hooks = {
    ...Object.fromEntries(CLAUDE_EVENTS.map((event) => [event, [run()]])),
    PreToolUse: [run('gate')],
    PostToolUse: [run(), { matcher: 'ExitPlanMode', ...run('advise') }],
  };
  return json({ hooks });
}

/** Every file that is made from another, by its path. Plugins get copies because installing copies only their folder. */
export function generatedFiles(): Record<string, string> {
  return {
    'schema/agent-state.schema.json': json({
      title: 'A session of agent-dashboard',
      ...z.toJSONSchema(sessionFileSchema, { io: 'input', target: 'draft-7' }),
    }),
    'adapters/claude-code/hooks/hooks.json': claudeHooks(),
    'adapters/claude-code/hooks/hook.sh': readFileSync('shell/hook.sh', 'utf8'),
  };
}
