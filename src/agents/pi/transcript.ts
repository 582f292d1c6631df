import * as z from 'zod/mini';
import { contentSchema, subjectOf, textOf, tokens } from '../content.ts';
import { loose, text } from '../payloads.ts';
import type { Entry, Reader } from '../transcript.ts';

const messageSchema = z.object({
  role: z.string(),
  content: loose(contentSchema),
  model: text,
  responseId: text,
  toolCallId: text,
  isError: loose(z.boolean()),
  usage: loose(
    z.object({
      input: tokens,
      output: tokens,
      cacheRead: tokens,
      cacheWrite: tokens,
      cacheWrite1h: tokens,
      cost: loose(z.object({ total: z.number() })),
    }),
  ),
});

const rowSchema = z.object({ type: z.string(), id: text, timestamp: text, message: loose(messageSchema) });
const callSchema = z.object({
  type: z.literal('toolCall'),
  id: z.string(),
  name: z.string(),
  arguments: z.optional(z.unknown()),
});

/** Versions 2 and 3 of its session file differ only in rows that say nothing here. */
export const reader: Reader = {
  marks: { usage: '"usage"', reply: '"assistant"', prompt: 'role":"user"' },

  entries(raw) {
    const { type, id = '', timestamp: at, message } = rowSchema.safeParse(raw).data ?? {};
    if (type === 'session') return [{ type: 'identity', session: id, at }];
    return type === 'message' && message
      ? entriesOf(message, `${id} ${at}`).map((entry) => ({ ...entry, at }))
      : [];
  },
};

function entriesOf(message: z.infer<typeof messageSchema>, rowId: string): Entry[] {
  const { role, content, usage, model = 'unknown' } = message;
  const said = textOf(content);
  if (role === 'user') return [{ type: 'prompt', text: said }];
  if (role === 'toolResult')
    return [{ type: 'result', id: message.toolCallId ?? '', text: said, failed: message.isError ?? false }];
  if (role !== 'assistant') return [];

  const entries: Entry[] = said ? [{ type: 'reply', text: said }] : [];
  for (const block of Array.isArray(content) ? content : []) {
    const call = callSchema.safeParse(block).data;
    if (call)
      entries.push({ type: 'call', id: call.id, tool: call.name, subject: subjectOf(call.arguments) });
  }
  if (usage && usage.input + usage.output + usage.cacheRead > 0) {
    const { cost, cacheWrite1h: cacheWriteLong, ...counts } = usage;
    // pi says 0 for a model whose price it does not know.
    entries.push({
      type: 'usage',
      request: message.responseId ?? rowId,
      model,
      ...counts,
      cacheWriteLong,
      cost: cost?.total || undefined,
    });
  }
  return entries;
}
