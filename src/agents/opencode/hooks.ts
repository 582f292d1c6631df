import * as z from 'zod/mini';
import type { Facts, Report, SessionEvent } from '../events.ts';
import { loose, text } from '../payloads.ts';

/** What `adapters/opencode` sends. `session` is always the root, and `child` a subagent's own session. */
const payloadSchema = z.lazy(() =>
  z.object({
    type: z.string(),
    session: z.string(),
    child: text,
    cwd: text,
    agent: text,
    model: text,
    prompt: text,
    title: text,
    request: text,
    permission: text,
    subject: text,
    error: text,
    message: text,
    unasked: loose(z.boolean()),
    cutShort: loose(z.boolean()),
    background: loose(z.array(z.string())),
  }),
);

type Payload = z.infer<typeof payloadSchema>;

const PLACEHOLDER_TITLE = /^New session - \d{4}-/;

export function readHook(raw: unknown): Report | undefined {
  const payload = payloadSchema.safeParse(raw).data;
  const event = payload && eventOf(payload);
  return event && { session: payload.session, event, facts: payload.child ? {} : factsOf(payload) };
}

function eventOf(payload: Payload): SessionEvent | undefined {
  const { child: subagent, request, permission, subject } = payload;
  switch (payload.type) {
    case 'open':
      return { type: 'opened' };
    case 'busy':
      return subagent
        ? { type: 'subagent_started', subagent, name: payload.agent }
        : { type: 'prompted', unasked: payload.unasked || undefined };
    case 'permission':
      return {
        type: 'asked',
        subagent,
        request,
        dialog: 'permission',
        call: [permission, subject].filter(Boolean).join(': '),
      };
    case 'question':
      return { type: 'asked', subagent, request, dialog: 'question', call: subject ?? 'question' };
    case 'replied':
      return { type: 'answered', subagent };
    case 'idle':
      return subagent ? { type: 'subagent_stopped', subagent } : endOfTurn(payload);
    case 'title':
      return { type: 'noted' };
    case 'dispose':
      return { type: 'ended', how: 'exit' };
    default:
      return undefined;
  }
}

function endOfTurn({ error, message, cutShort, background }: Payload): SessionEvent {
  if (error && error !== 'MessageAbortedError') return { type: 'failed', reason: message ?? error };
  if (error || cutShort) return { type: 'turn_ended', outcome: 'interrupted' };
  return { type: 'turn_ended', outcome: 'finished', background };
}

function factsOf({ cwd, model, title, prompt }: Payload): Facts {
  const facts = { directory: cwd, model };
  if (title && !PLACEHOLDER_TITLE.test(title)) return { ...facts, title: { text: title, source: 'agent' } };
  return prompt ? { ...facts, title: { text: prompt, source: 'prompt' } } : facts;
}
