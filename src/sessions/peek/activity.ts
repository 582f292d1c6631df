import type { Entry } from '../../agents/transcript.ts';
import type { Span } from '../transcripts/lines.ts';
import { entriesBackwards, offsetAfter, type Transcript } from '../transcripts/open.ts';
import { safeEnding, safeLine, safeText } from './safe.ts';

export interface TodoProgress {
  source: 'checklist' | 'statement';
  done: number;
  total: number;
  /** The agent's own words, or the first open item of its checklist. */
  text: string | null;
}

const REPLY_LIMIT = 20_000;
const CODE = /^```.*?^```/gms;
const BOX = /^ {0,12}(?:[-*+]|\d+\.) \[([ xX])\] (.+)$/gm;
const COUNT = String.raw`(?<![\w./])(\d{1,4})(?: of | out of |/)(\d{1,4})(?![\w/]|\.\d)`;
const DONE = '(?:done|completed?|finished)';
/** A bare count could be of anything, such as tests that fail. */
const STATEMENT = new RegExp(
  String.raw`\b(step|task|phase|progress:|${DONE}:?) ${COUNT}(?: ${DONE})?|${COUNT}(?: (?!not )[a-z]+){0,2} ${DONE}\b`,
  'gi',
);

/** Progress that the agent itself stated in this entry. Nothing is estimated. */
export function progressIn(entry: Entry): TodoProgress | undefined {
  if (entry.type === 'checklist') return ofChecklist(entry.items);
  if (entry.type !== 'reply') return undefined;
  const prose = safeText(entry.text, REPLY_LIMIT).replace(CODE, '');
  const boxes = [...prose.matchAll(BOX)].map(([, mark, text = '']) => ({ text, done: mark !== ' ' }));
  return boxes.length > 1 ? ofChecklist(boxes) : ofStatement(prose);
}

function ofChecklist(items: { text: string; done: boolean }[]): TodoProgress | undefined {
  if (items.length === 0) return undefined;
  const open = items.filter(({ done }) => !done);
  const text = open[0] ? safeLine(open[0].text) : null;
  return { source: 'checklist', done: items.length - open.length, total: items.length, text };
}

function ofStatement(prose: string): TodoProgress | undefined {
  const match = [...prose.matchAll(STATEMENT)].at(-1);
  if (!match) return undefined;
  const [count, total] = [Number(match[2] ?? match[4]), Number(match[3] ?? match[5])];
  if (total === 0 || count > total) return undefined;
  // On step 3, two are done.
  const isUnderWay = /^(step|task|phase) .*\d$/i.test(match[0]);
  return { source: 'statement', done: Math.max(0, count - Number(isUnderWay)), total, text: match[0] };
}

interface Call {
  tool: string;
  subject: string | null;
  at: string | null;
}

/** What a transcript says of the work on its latest goal. All text is safe to show. */
export interface Activity {
  goal: string | null;
  goalAt: string | null;
  lastEventAt: string | null;
  latestReply: string | null;
  pendingTools: Call[];
  recentResults: (Call & { failed: boolean; text: string })[];
  progress: TodoProgress | null;
}

const PENDING_SHOWN = 5;
const RESULTS_SHOWN = 3;
/** Only the goal is looked for further back than this, so that a long turn costs one pass. */
const RECENT = { entries: 600, bytes: 16 * 1024 * 1024 };
/** How far back a prompt that was typed during a turn is looked for. */
const STEERING_BYTES = 64 * 1024 * 1024;
/** A prompt's hook fires before its row is written. */
const WRITTEN_WITHIN_MS = 60_000;
const NUDGE = /^\s*(please )?(continue|go on|go ahead|keep going|carry on|proceed|yes|y|ok|okay)[.!]?\s*$/i;

export const NO_ACTIVITY: Activity = {
  goal: null,
  goalAt: null,
  lastEventAt: null,
  latestReply: null,
  pendingTools: [],
  recentResults: [],
  progress: null,
};

export function readActivity(transcript: Transcript, turnBeganAt: string | null): Activity {
  const activity: Activity = { ...NO_ACTIVITY, pendingTools: [], recentResults: [] };
  const results = new Map<string, { failed: boolean; text: string } | null>();
  let goal: Prompt | undefined;
  let [read, isLatestTurn] = [0, true];

  for (const entry of entriesBackwards(transcript, undefined, { within: RECENT.bytes })) {
    activity.lastEventAt ??= timeOf(entry);
    if (entry.type === 'prompt') {
      isLatestTurn = false;
      if (!NUDGE.test(entry.text)) goal = entry;
    }
    if (goal || ++read > RECENT.entries) break;
    activity.progress ??= progressIn(entry) ?? null;
    if (entry.type === 'reply' || entry.type === 'plan') activity.latestReply ??= safeText(entry.text);
    if (entry.type === 'result') {
      const { id, failed, text } = entry;
      results.set(id, results.size < RESULTS_SHOWN ? { failed, text: safeEnding(text) } : null);
    }
    if (entry.type !== 'call') continue;
    const result = results.get(entry.id);
    if (result) activity.recentResults.unshift({ ...callOf(entry), ...result });
    if (result === undefined && isLatestTurn && activity.pendingTools.length < PENDING_SHOWN)
      activity.pendingTools.unshift(callOf(entry));
  }

  if (!goal) {
    goal = findGoal(transcript, turnBeganAt);
    activity.progress ??= checklistSince(transcript, goal?.at ?? '');
  }
  return goal ? { ...activity, goal: safeText(goal.text), goalAt: timeOf(goal) } : activity;
}

type Prompt = Extract<Entry, { text: string }>;

/** The middle of a huge turn is skipped, since a prompt hardly ever comes there. */
function findGoal(transcript: Transcript, turnBeganAt: string | null): Prompt | undefined {
  if (!turnBeganAt) return lastPrompt(transcript, {});
  return (
    lastPrompt(transcript, { within: STEERING_BYTES }) ??
    lastPrompt(transcript, { end: offsetAfter(transcript, Date.parse(turnBeganAt) + WRITTEN_WITHIN_MS) })
  );
}

function lastPrompt(transcript: Transcript, span: Span): Prompt | undefined {
  for (const entry of entriesBackwards(transcript, 'prompt', span))
    if (entry.type === 'prompt' && !NUDGE.test(entry.text)) return entry;
  return undefined;
}

function checklistSince(transcript: Transcript, start: string): TodoProgress | null {
  if (!transcript.reader.marks.checklist) return null;
  const [latest] = entriesBackwards(transcript, 'checklist', { within: RECENT.bytes });
  return (latest && (latest.at ?? '') >= start && progressIn(latest)) || null;
}

function callOf(call: Extract<Entry, { type: 'call' }>): Call {
  return { tool: safeLine(call.tool), subject: safeLine(call.subject ?? '') || null, at: timeOf(call) };
}

function timeOf({ at = '' }: Entry): string | null {
  return Number.isNaN(Date.parse(at)) ? null : new Date(at).toISOString();
}
