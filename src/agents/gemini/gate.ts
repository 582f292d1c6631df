import { resolve } from 'node:path';
import * as z from 'zod/mini';
import type { Gatekeeper } from '../adapter.ts';
import { text } from '../payloads.ts';

const payloadSchema = z.lazy(() =>
  z.object({
    session_id: text,
    cwd: text,
    hook_event_name: z.literal('BeforeTool'),
    tool_name: z.literal('run_shell_command'),
    tool_input: z.object({ command: z.string(), dir_path: text }),
  }),
);

export const gatekeeper: Gatekeeper = {
  canAsk: true,

  read(raw) {
    const payload = payloadSchema.safeParse(raw).data;
    if (!payload) return undefined;
    const { command, dir_path: folder } = payload.tool_input;
    const directory = resolve(payload.cwd ?? '', folder ?? '');
    return { about: 'command', command, session: payload.session_id, directory };
  },

  answer({ decision, reason, warning }) {
    // The model reads `reason`; a dialog shows only `systemMessage`.
    const shown = [decision === 'ask' && reason, warning].filter(Boolean);
    return { decision, reason, systemMessage: shown.join('\n') || undefined };
  },
};
