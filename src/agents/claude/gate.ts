import * as z from 'zod/mini';
import type { Gatekeeper } from '../adapter.ts';

const hookSchema = z.lazy(() =>
  z.object({
    session_id: z.optional(z.string()),
    cwd: z.optional(z.string()),
    hook_event_name: z.string(),
    tool_name: z.string(),
    tool_input: z.object({ command: z.optional(z.string()) }),
  }),
);

/** Both run their `command` in a shell. */
const SHELL_TOOLS = ['Bash', 'Monitor'];

export const gatekeeper: Gatekeeper = {
  canAsk: true,

  read(raw) {
    const payload = hookSchema.safeParse(raw).data;
    if (!payload) return undefined;
    const {
      hook_event_name: event,
      tool_name: tool,
      tool_input: input,
      session_id: session,
      cwd: directory,
    } = payload;
    if (event === 'PostToolUse' && tool === 'ExitPlanMode')
      return { about: 'approved plan', session, directory };
    if (event !== 'PreToolUse' || !SHELL_TOOLS.includes(tool) || input.command === undefined)
      return undefined;
    return { about: 'command', command: input.command, session, directory };
  },

  answer({ decision, reason, warning, advice }) {
    if (advice) return { hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext: advice } };
    const verdict = {
      hookEventName: 'PreToolUse',
      permissionDecision: decision,
      permissionDecisionReason: reason,
    };
    return { systemMessage: warning, hookSpecificOutput: decision && verdict };
  },
};
