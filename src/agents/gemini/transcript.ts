import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { namesIn } from '../../host/files.ts';
import { contentSchema, firstRow, subjectOf, textOf, tokens } from '../content.ts';
import { loose, text } from '../payloads.ts';
import type { Entry, Reader } from '../transcript.ts';

const responseSchema = z.object({ response: z.object({ output: text, error: text }) });
const callSchema = z.object({
  id: z.string(),
  name: z.string(),
  args: z.optional(z.unknown()),
  status: text,
  result: loose(z.array(z.object({ functionResponse: loose(responseSchema) }))),
});

const rowSchema = z.object({
  sessionId: text,
  id: text,
  type: text,
  timestamp: text,
  model: text,
  content: loose(contentSchema),
  displayContent: loose(contentSchema),
  toolCalls: loose(z.array(callSchema)),
  tokens: loose(z.object({ input: tokens, output: tokens, cached: tokens, thoughts: tokens, tool: tokens })),
});

const todosSchema = z.object({ todos: z.array(z.object({ description: z.string(), status: z.string() })) });

type Row = z.infer<typeof rowSchema>;

const FINISHED = ['success', 'error', 'cancelled'];
const ADDED_CONTEXT = /<(session_context|hook_context)>.*?(<\/\1>|$)/gs;

/** A message is written again, whole, each time that it gains tokens, a tool call or a result. */
export const reader: Reader = {
  marks: { usage: '"tokens"', reply: '"gemini"', prompt: 'type":"user"', checklist: 'write_todos"' },
  resultMark: 'functionResponse":',

  entries(raw) {
    const row = rowSchema.safeParse(raw).data;
    if (row?.sessionId) return [{ type: 'identity', session: row.sessionId }];
    return row ? entriesOf(row).map((entry) => ({ ...entry, at: row.timestamp, message: row.id })) : [];
  },

  subagents(transcript) {
    const parent = rowSchema.safeParse(firstRow(transcript)).data?.sessionId;
    if (!parent || !/^[\w-]+$/.test(parent)) return [];
    const folder = join(dirname(transcript), parent);
    return namesIn(folder)
      .filter((file) => file.endsWith('.jsonl'))
      .map((file) => ({ id: file.replace(/\.jsonl$/, ''), path: join(folder, file) }));
  },
};

function entriesOf(row: Row): Entry[] {
  if (row.type === 'user') {
    const typed = textOf(row.displayContent ?? row.content)
      .replace(ADDED_CONTEXT, '')
      .trim();
    return typed ? [{ type: 'prompt', text: typed }] : [];
  }
  if (row.type !== 'gemini') return [];
  const said = textOf(row.content);
  const reply: Entry[] = said.trim() ? [{ type: 'reply', text: said }] : [];
  return [...reply, ...(row.toolCalls ?? []).flatMap(entriesOfCall), ...usageOf(row)];
}

function entriesOfCall({ id, name, args, status = '', result }: z.infer<typeof callSchema>): Entry[] {
  const entries: Entry[] = [{ type: 'call', id, tool: name, subject: subjectOf(args) }];
  const items = todosSchema
    .safeParse(args)
    .data?.todos.filter((todo) => todo.status !== 'cancelled')
    .map((todo) => ({ text: todo.description, done: todo.status === 'completed' }));
  if (items) entries.push({ type: 'checklist', items });
  if (!FINISHED.includes(status)) return entries;

  const { output, error } = result?.[0]?.functionResponse?.response ?? {};
  const said = (error ?? output ?? '').replace(
    /<\/?untrusted_context>|^Output: |^Process Group PGID: \d+$/gm,
    '',
  );
  // A command that exits with an error is a success to Gemini.
  const failed = status !== 'success' || (name === 'run_shell_command' && /^Exit Code: [1-9]/m.test(said));
  return [...entries, { type: 'result', id, text: said.trim(), failed }];
}

function usageOf({ id, model = 'unknown', tokens: used }: Row): Entry[] {
  if (!id || !used) return [];
  const input = Math.max(0, used.input - used.cached) + used.tool;
  const output = used.output + used.thoughts;
  return [{ type: 'usage', request: id, model, input, output, cacheRead: used.cached, cacheWrite: 0 }];
}
