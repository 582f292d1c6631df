import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { namesIn } from '../../host/files.ts';
import { firstRow } from '../content.ts';
import { text } from '../payloads.ts';
import type { SubagentTranscript } from '../transcript.ts';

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
export function subagentRollouts(rollout: string): SubagentTranscript[] {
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
