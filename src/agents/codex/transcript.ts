import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { namesIn } from '../../host/files.ts';
import { parseJson } from '../../text/json.ts';
import { contentSchema, firstRow, textOf, tokens } from '../content.ts';
import { loose, text } from '../payloads.ts';
import type { Entry, Reader, SubagentTranscript } from '../transcript.ts';

const headSchema = z.object({
  type: z.literal('session_meta'),
  payload: z.object({ id: z.string(), session_id: text, parent_thread_id: text, agent_nickname: text }),
});
type Head = z.infer<typeof headSchema>['payload'];

/** A first line never changes, and a report on many sessions asks for each one many times. */
const heads = new Map<string, Head>();

function headOf(path: string): Head | undefined {
  const head = heads.get(path) ?? headSchema.safeParse(firstRow(path)).data?.payload;
  if (head) heads.set(path, head);
  return head;
}

/** A subagent's rollout lies among all the others, under the day on which it began, and names its parent. */
function subagentRollouts(rollout: string): SubagentTranscript[] {
  const parent = headOf(rollout)?.id;
  if (!parent) return [];
  return daysFrom(dirname(rollout)).flatMap((day) =>
    namesIn(day).flatMap((file) => {
      const path = join(day, file);
      const head = /^rollout-.*\.jsonl$/.test(file) && file !== basename(rollout) ? headOf(path) : undefined;
      const isChild = head?.parent_thread_id && [head.parent_thread_id, head.session_id].includes(parent);
      return isChild ? { id: head.id, name: head.agent_nickname, path } : [];
    }),
  );
}

function daysFrom(first: string): string[] {
  const root = /^(.*)\/\d{4}\/\d\d\/\d\d$/.exec(first)?.[1];
  if (!root) return [first];
  const within = (folder: string) =>
    namesIn(folder)
      .filter((name) => /^\d+$/.test(name))
      .map((name) => join(folder, name))
      .filter((path) => path >= first.slice(0, path.length));
  return within(root).flatMap(within).flatMap(within);
}

const rowSchema = z.object({
  type: z.string(),
  timestamp: text,
  payload: z.object({
    type: text,
    id: text,
    call_id: text,
    name: text,
    input: text,
    arguments: text,
    output: loose(contentSchema),
    response_id: text,
    model: text,
    item: loose(z.object({ type: z.string(), text, content: loose(contentSchema) })),
    usage: loose(
      z.object({
        input_tokens: tokens,
        cached_input_tokens: tokens,
        cache_write_input_tokens: tokens,
        output_tokens: tokens,
      }),
    ),
  }),
});

type Row = z.infer<typeof rowSchema>;

const SAID = new Map<string, 'prompt' | 'reply' | 'plan'>([
  ['UserMessage', 'prompt'],
  ['AgentMessage', 'reply'],
  ['Plan', 'plan'],
]);

export const reader: Reader = {
  marks: {
    usage: '"token_usage_record"',
    reply: '"AgentMessage"',
    prompt: 'UserMessage"',
    plan: '"Plan"',
    checklist: 'update_plan',
  },
  subagents: subagentRollouts,

  entries(raw) {
    const row = rowSchema.safeParse(raw).data;
    const entry = row && entryOf(row);
    return entry ? [entry, ...checklistOf(row)].map((each) => ({ ...each, at: row.timestamp })) : [];
  },
};

function entryOf({ type, payload }: Row): Entry | undefined {
  const { id, call_id, item, usage } = payload;
  if (type === 'session_meta' && id) return { type: 'identity', session: id };
  if (type === 'token_usage_record' && usage && payload.response_id) {
    const {
      cached_input_tokens: cacheRead,
      cache_write_input_tokens: cacheWrite,
      output_tokens: output,
    } = usage;
    const input = Math.max(0, usage.input_tokens - cacheRead - cacheWrite);
    return {
      type: 'usage',
      request: payload.response_id,
      model: payload.model ?? 'unknown',
      input,
      output,
      cacheRead,
      cacheWrite,
    };
  }
  // The messages among the response items include context that Codex adds, so only these events count.
  const said = payload.type === 'item_completed' && item && SAID.get(item.type);
  if (said) return { type: said, text: item.text ?? textOf(item.content) };
  if (type !== 'response_item' || !call_id) return undefined;
  if (!payload.type?.endsWith('_output')) {
    return {
      type: 'call',
      id: call_id,
      tool: payload.name ?? 'tool',
      subject: commandIn(payload.input ?? payload.arguments),
    };
  }
  const output = textOf(payload.output);
  return {
    type: 'result',
    id: call_id,
    text: printedIn(output),
    failed: /^Script failed|"exit_code":-?[1-9]|^Process exited with code [1-9]/m.test(output),
  };
}

const planSchema = z.object({ plan: z.array(z.object({ step: z.string(), status: z.string() })) });
const chunkSchema = z.object({ chunk_id: z.string(), output: z.string() });

function checklistOf({ payload: { name, input, arguments: args } }: Row): Entry[] {
  const json = name === 'update_plan' ? args : /tools\.update_plan\((\{.*?\})\)/s.exec(input ?? '')?.[1];
  const items =
    json &&
    planSchema
      .safeParse(parseJson(json))
      .data?.plan.map(({ step, status }) => ({ text: step, done: status === 'completed' }));
  return items ? [{ type: 'checklist', items }] : [];
}

/** What a command printed, without the timings and the JSON that Codex wraps it in. */
function printedIn(output: string): string {
  return output
    .replace(/^Script \w+\nWall time .*\nOutput:\n+/, '')
    .replace(/^\{"chunk_id".*$/gm, (line) => chunkSchema.safeParse(parseJson(line)).data?.output ?? line);
}

/** Current models reach the shell through a line of JavaScript. */
function commandIn(input: string | undefined): string | undefined {
  const quoted = /\bcmd"?: ?"((?:[^"\\]|\\.)*)"/.exec(input?.slice(0, 4000) ?? '')?.[1];
  return quoted?.replace(/\\(["\\])/g, '$1') ?? input;
}
