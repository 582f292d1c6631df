import { closeSync, openSync, readSync, statSync } from 'node:fs';
import * as z from 'zod/mini';
import { parseJson } from '../../text/json.ts';
import type { Whereabouts } from '../adapter.ts';
import type { Evidence } from '../events.ts';
import { loose, text } from '../payloads.ts';

const TAIL_BYTES = 256 * 1024;
const HEAD_BYTES = 16 * 1024;
const NEXT_TURN_MS = 2000;
const REMEMBERED_FILES = 200;
/** Picks out the few lines worth parsing. Inside a JSON string these quotes would be escaped. */
const TELLING = /"type":"(task_started|task_complete|turn_aborted|Plan|SubAgentActivity)"/;

const lineSchema = z.lazy(() =>
  z.object({
    type: z.literal('event_msg'),
    payload: z.object({
      type: z.string(),
      turn_id: text,
      error: loose(z.object({ message: text })),
      item: loose(z.object({ type: z.string(), text, kind: text, agent_thread_id: text })),
    }),
  }),
);
const apiErrorSchema = z.lazy(() => z.object({ error: z.object({ message: z.string() }) }));

interface Turn {
  id?: string;
  /** The heading of the plan that it proposed. */
  plan?: string;
  error?: string;
  ended?: 'task_complete' | 'turn_aborted';
  /** Those that it started and that are still at work. */
  subagents: Set<string>;
}

const lastRead = new Map<string, { size: number; turn: Turn }>();

/** The end of a turn is written once every Stop hook has let it end. An API error ends one with no hook. */
export function readEnding(session: Whereabouts): Evidence | undefined {
  const turn = lastTurnOf(session);
  if (turn?.error) return { state: 'error', reason: turn.error };
  // Between turns, only the screen tells of a dialog.
  if (!turn?.ended || session.state !== 'running' || turn.plan || turn.subagents.size > 0) return undefined;
  return { state: 'idle_prompt', interrupted: turn.ended === 'turn_aborted' };
}

/** Neither the title nor the screen need show it, and never show subagents that outlive their turn. */
export function isMidTurn(session: Whereabouts): boolean {
  const turn = lastTurnOf(session);
  return turn?.id !== undefined && (!turn.ended || turn.subagents.size > 0);
}

/** Whether it is at work, the rollout knows better than the screen. */
export function weighScreen(seen: Evidence | undefined, session?: Whereabouts): Evidence | undefined {
  if (!session || (seen?.state !== 'running' && seen?.state !== 'idle_prompt')) return seen;
  const isRunning = session.state === 'running';
  if (!isAtRest(session)) return isRunning && isMidTurn(session) ? { state: 'running' } : seen;
  // Nothing tells of a plan that is declined, except that no turn follows.
  const isDeclined = isRunning && Date.now() - Date.parse(session.since) > NEXT_TURN_MS;
  return { state: 'idle_prompt', ...(isDeclined && seen.state === 'idle_prompt' && { certain: true }) };
}

/** Its last turn is over, so whatever spins on its screen is not this conversation's. */
export function isAtRest(session: Whereabouts): boolean {
  return lastTurnOf(session)?.ended !== undefined && !isMidTurn(session);
}

/** `/side` asks a question beside the conversation, which goes on meanwhile. Its hooks look like any other's. */
export function isSideConversation(path: string): boolean {
  return (
    fromFile(path, () => readPart(path, 0, HEAD_BYTES))?.includes('"thread_source":"tui_side_chat"') ?? false
  );
}

function lastTurnOf({ pid, conversation }: Whereabouts): Turn | undefined {
  // Until a resumed process is heard from, the rollout ends with what an earlier one did.
  return pid && conversation ? readLastTurn(conversation) : undefined;
}

/** A rollout only grows, so a quiet one costs a single `stat`. */
export function readLastTurn(path: string): Turn | undefined {
  return fromFile(path, (size) => {
    const known = lastRead.get(path);
    if (known?.size === size) return known.turn;
    const turn = lastTurnIn(readPart(path, Math.max(0, size - TAIL_BYTES), size));
    if (lastRead.size >= REMEMBERED_FILES) lastRead.clear();
    lastRead.set(path, { size, turn });
    return turn;
  });
}

function fromFile<T>(path: string, read: (size: number) => T): T | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? read(stats.size) : undefined;
  } catch {
    // The file is Codex's own business: unreadable, it is just no evidence.
    return undefined;
  }
}

function readPart(path: string, start: number, end: number): string {
  const buffer = Buffer.allocUnsafe(end - start);
  const file = openSync(path, 'r');
  try {
    return buffer.toString('utf8', 0, readSync(file, buffer, 0, buffer.length, start));
  } finally {
    closeSync(file);
  }
}

function lastTurnIn(tail: string): Turn {
  let turn: Turn = { subagents: new Set() };
  for (const line of tail.split('\n')) {
    const event = TELLING.test(line) ? lineSchema.safeParse(parseJson(line)).data?.payload : undefined;
    if (!event) continue;
    const child = event.item?.agent_thread_id;
    // A subagent's end is logged under the turn that started it, however long ago that was.
    if (!child && (event.turn_id !== turn.id || event.type === 'turn_aborted'))
      turn = { id: event.turn_id, subagents: new Set() };
    if (child && event.item?.kind === 'started') turn.subagents.add(child);
    else if (child && event.item?.kind !== 'interacted') turn.subagents.delete(child);
    if (event.item?.type === 'Plan') turn.plan = /^[#\s]*(.+)/.exec(event.item.text ?? '')?.[1];
    if (event.type === 'task_complete' || event.type === 'turn_aborted') turn.ended = event.type;
    if (event.type === 'task_complete' && event.error) turn.error = describeError(event.error.message);
  }
  return turn;
}

/** The message may be the API's whole response. */
function describeError(message = 'API error'): string {
  return apiErrorSchema.safeParse(parseJson(message)).data?.error.message ?? message;
}
