import * as z from 'zod/mini';
import type { Gatekeeper } from '../adapter.ts';
import { text } from '../payloads.ts';

const shellCallSchema = z.lazy(() =>
  z.object({
    session_id: text,
    /** On tool events this is the command's own directory. */
    cwd: text,
    hook_event_name: z.literal('PreToolUse'),
    tool_name: z.literal('Bash'),
    tool_input: z.object({ command: z.string() }),
  }),
);

export const gatekeeper: Gatekeeper = {
  // Codex takes "ask" for a failed hook, and runs the command.
  canAsk: false,

  read(raw) {
    const call = shellCallSchema.safeParse(raw).data;
    if (!call) return undefined;
    return {
      about: 'command',
      command: call.tool_input.command,
      session: call.session_id,
      directory: call.cwd,
    };
  },

  answer({ decision, reason, warning }) {
    const denial = {
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: reason,
    };
    return { systemMessage: warning, hookSpecificOutput: decision && denial };
  },
};
