import { join } from 'node:path';
import * as z from 'zod/mini';
import { namesIn } from '../../host/files.ts';
import { loadRecord } from '../../store/read.ts';
import { contentSchema, subjectOf, textOf, tokens } from '../content.ts';
import { loose, text } from '../payloads.ts';
import type { Entry, Reader, Spending } from '../transcript.ts';

const blockSchema = z.object({
  type: z.string(),
  text,
  id: text,
  name: text,
  input: z.optional(z.unknown()),
  tool_use_id: text,
  content: loose(contentSchema),
  is_error: loose(z.boolean()),
});

const rowSchema = z.object({
  type: z.enum(['user', 'assistant']),
  sessionId: text,
  timestamp: text,
  isMeta: loose(z.boolean()),
  isCompactSummary: loose(z.boolean()),
  origin: loose(z.object({ kind: z.string() })),
  message: z.object({
    id: text,
    model: text,
    content: z.union([z.string(), z.array(blockSchema)]),
    usage: loose(
      z.object({
        input_tokens: tokens,
        output_tokens: tokens,
        cache_read_input_tokens: tokens,
        cache_creation_input_tokens: tokens,
        cache_creation: loose(z.object({ ephemeral_1h_input_tokens: tokens })),
      }),
    ),
  }),
});

const inputSchema = z.object({
  plan: text,
  todos: loose(z.array(z.object({ content: z.string(), status: z.string() }))),
});
const metaSchema = z.object({ agentType: text });

const costStateSchema = z.object({
  type: z.literal('cost-state'),
  startTime: loose(z.number()),
  // It prices a model that it does not know as if it were its default one.
  hasUnknownModelCost: z.optional(z.literal(false)),
  modelUsage: z.record(
    z.string(),
    z.object({
      inputTokens: tokens,
      outputTokens: tokens,
      cacheReadInputTokens: tokens,
      cacheCreationInputTokens: tokens,
      costUSD: z.number(),
    }),
  ),
});

const takenUpSchema = z.object({
  timestamp: text,
  attachment: z.object({
    type: z.literal('queued_command'),
    prompt: contentSchema,
    origin: rowSchema.shape.origin,
  }),
});

type Row = z.infer<typeof rowSchema>;

export const reader: Reader = {
  marks: {
    usage: '"usage"',
    tally: '"cost-state"',
    reply: '"assistant"',
    prompt: 'type":"user"',
    checklist: 'TodoWrite"',
    plan: 'ExitPlanMode',
  },
  resultMark: 'tool_use_id":',

  entries(raw) {
    const row = rowSchema.safeParse(raw).data;
    if (!row) return [...tallyIn(raw), ...takenUpIn(raw)];
    const { content } = row.message;
    const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    const identity: Entry[] = row.sessionId ? [{ type: 'identity', session: row.sessionId }] : [];
    const entries = [...identity, ...blocks.flatMap((block) => entriesOf(block, row)), ...usageOf(row)];
    return entries.map((entry) => ({ ...entry, at: row.timestamp }));
  },

  subagents(transcript) {
    const folder = join(transcript.replace(/\.jsonl$/, ''), 'subagents');
    return namesIn(folder).flatMap((file) => {
      const id = /^agent-(.+)\.jsonl$/.exec(file)?.[1];
      if (!id) return [];
      const name = loadRecord(join(folder, `agent-${id}.meta.json`), metaSchema, () => {})?.agentType;
      return { id, name, path: join(folder, file) };
    });
  },
};

function entriesOf(block: z.infer<typeof blockSchema>, row: Row): Entry[] {
  if (block.type === 'tool_result') {
    return [
      {
        type: 'result',
        id: block.tool_use_id ?? '',
        text: textOf(block.content),
        failed: block.is_error ?? false,
      },
    ];
  }
  if (block.type === 'tool_use') {
    const { plan, todos } = inputSchema.safeParse(block.input).data ?? {};
    const items = todos?.map(({ content, status }) => ({ text: content, done: status === 'completed' }));
    return [
      { type: 'call', id: block.id ?? '', tool: block.name ?? 'tool', subject: subjectOf(block.input) },
      ...(plan ? [{ type: 'plan', text: plan } as const] : []),
      ...(items ? [{ type: 'checklist', items } as const] : []),
    ];
  }
  if (block.type !== 'text' || !block.text) return [];
  if (row.type === 'assistant') return [{ type: 'reply', text: block.text }];
  const typed = typedText(block.text, row);
  return typed ? [{ type: 'prompt', text: typed }] : [];
}

/** Claude Code also writes its own notices, and a skill's text, as the user's. */
function typedText(
  said: string,
  { isMeta, isCompactSummary, origin }: Pick<Row, 'isMeta' | 'isCompactSummary' | 'origin'>,
): string | undefined {
  if (isMeta || isCompactSummary || (origin && origin.kind !== 'human')) return undefined;
  const tag = (name: string) => new RegExp(`<${name}>(.*?)</${name}>`, 's').exec(said)?.[1];
  if (tag('command-name'))
    return tag('command-args') ? `${tag('command-name')} ${tag('command-args')}` : undefined;
  if (/^(\[Request interrupted|<(local-command|system-reminder|task-notification|bash-))/.test(said))
    return undefined;
  return said.replace(/<\/?pasted_content[^>]*>/g, '').trim();
}

/** A message that came during a turn is written like this once the model gets it. */
function takenUpIn(raw: unknown): Entry[] {
  const row = takenUpSchema.safeParse(raw).data;
  const typed = row && typedText(textOf(row.attachment.prompt), row.attachment);
  return typed ? [{ type: 'prompt', text: typed, at: row.timestamp }] : [];
}

function usageOf({ message: { id, model, usage } }: Row): Entry[] {
  if (!id || !model || !usage || model === '<synthetic>') return [];
  return [
    {
      type: 'usage',
      request: id,
      model,
      input: usage.input_tokens,
      output: usage.output_tokens,
      cacheRead: usage.cache_read_input_tokens,
      cacheWrite: usage.cache_creation_input_tokens,
      cacheWriteLong: usage.cache_creation?.ephemeral_1h_input_tokens,
    },
  ];
}

/** Claude Code writes its total when it leaves a conversation, and at no other time. */
function tallyIn(raw: unknown): Entry[] {
  const state = costStateSchema.safeParse(raw).data;
  if (!state) return [];
  const models: Record<string, Spending> = {};
  for (const [name, used] of Object.entries(state.modelUsage)) {
    // Replies name a model without the size of its context, as in [1m].
    const model = name.replace(/\[.*\]$/, '');
    const sum = models[model];
    models[model] = {
      input: used.inputTokens + (sum?.input ?? 0),
      output: used.outputTokens + (sum?.output ?? 0),
      cacheRead: used.cacheReadInputTokens + (sum?.cacheRead ?? 0),
      cacheWrite: used.cacheCreationInputTokens + (sum?.cacheWrite ?? 0),
      usd: used.costUSD + (sum?.usd ?? 0),
    };
  }
  return [{ type: 'tally', series: String(state.startTime), models }];
}
