import * as z from 'zod/mini';
import type { Facts, Report, SessionEvent } from '../events.ts';
import { loose, text } from '../payloads.ts';

/** What `adapters/pi` sends: pi's own event names, with the few fields that matter. */
const payloadSchema = z.lazy(() =>
  z.object({
    type: z.string(),
    session: z.string(),
    file: text,
    name: text,
    cwd: text,
    model: text,
    prompt: text,
    command: text,
    reason: text,
    kind: text,
    title: text,
    request: text,
    failure: text,
    aborted: loose(z.boolean()),
  }),
);

type Payload = z.infer<typeof payloadSchema>;

export function readHook(raw: unknown): Report | undefined {
  const payload = payloadSchema.safeParse(raw).data;
  const event = payload && eventOf(payload);
  return event && { session: payload.session, event, facts: factsOf(payload) };
}

function eventOf({
  type,
  command,
  kind,
  title,
  request,
  aborted,
  failure,
  reason,
}: Payload): SessionEvent | undefined {
  switch (type) {
    case 'session_start':
      return { type: 'opened' };
    case 'before_agent_start':
    case 'agent_start':
      return { type: 'prompted' };
    case 'tool_call':
      return { type: 'tool_started', call: `bash: ${command}` };
    case 'ui_prompt_start':
      return {
        type: 'asked',
        dialog: kind === 'confirm' ? 'permission' : 'question',
        call: title ?? 'an extension asks',
        request,
      };
    case 'ui_prompt_end':
      return { type: 'answered' };
    case 'agent_settled':
      if (failure && !aborted) return { type: 'failed', reason: failure };
      return { type: 'turn_ended', outcome: aborted ? 'interrupted' : 'finished' };
    case 'session_info_changed':
    case 'model_select':
      return { type: 'noted' };
    case 'session_shutdown':
      return reason === 'reload'
        ? undefined
        : { type: 'ended', how: reason === 'quit' ? 'exit' : 'replaced' };
    default:
      return undefined;
  }
}

function factsOf({ cwd, file, model, name, prompt }: Payload): Facts {
  const facts = { directory: cwd, conversation: file, model };
  if (name) return { ...facts, title: { text: name, source: 'agent' } };
  return prompt ? { ...facts, title: { text: prompt, source: 'prompt' } } : facts;
}
