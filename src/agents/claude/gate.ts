import * as z from 'zod/mini';
import type { Gatekeeper } from '../adapter.ts';
import { loose, text } from '../payloads.ts';

const requestSchema = z.lazy(() =>
  z.object({
    tool_name: z.string(),
    tool_input: z.object({
      plan: text,
      command: text,
      description: text,
      questions: loose(
        z.array(
          z.object({
            question: z.string(),
            options: z.array(z.object({ label: z.string(), description: text })),
          }),
        ),
      ),
    }),
  }),
);

/** The whole of a command, a plan or a question. For an edit, the diff in the pane says more. */
export function describeRequest(raw: unknown): string | undefined {
  const { plan, command, description, questions } = requestSchema.safeParse(raw).data?.tool_input ?? {};
  if (command) return [`$ ${command}`, description].filter(Boolean).join('\n\n');
  const asked = questions?.map(({ question, options }) => {
    const answers = options.map(
      (option, index) => `  ${index + 1}. ${[option.label, option.description].filter(Boolean).join(': ')}`,
    );
    return [question, ...answers].join('\n');
  });
  return plan ?? asked?.join('\n\n');
}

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
