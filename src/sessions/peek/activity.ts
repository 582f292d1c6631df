import type { Entry } from '../../agents/transcript.ts';
import { entriesBackwards, type Transcript } from '../transcripts/open.ts';
import { progressIn, type TodoProgress } from './progress.ts';
import { safeEnding, safeLine, safeText } from './safe.ts';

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

export function readActivity(transcript: Transcript): Activity {
  const activity: Activity = { ...NO_ACTIVITY, pendingTools: [], recentResults: [] };
  const results = new Map<string, { failed: boolean; text: string } | null>();
  let goal: Extract<Entry, { text: string }> | undefined;
  let [read, isLatestTurn] = [0, true];

  for (const entry of entriesBackwards(transcript, undefined, RECENT.bytes)) {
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
    goal = findGoal(transcript);
    activity.progress ??= checklistSince(transcript, goal?.at ?? '');
  }
  return goal ? { ...activity, goal: safeText(goal.text), goalAt: timeOf(goal) } : activity;
}

function findGoal(transcript: Transcript): Extract<Entry, { text: string }> | undefined {
  for (const entry of entriesBackwards(transcript, 'prompt'))
    if (entry.type === 'prompt' && !NUDGE.test(entry.text)) return entry;
  return undefined;
}

function checklistSince(transcript: Transcript, start: string): TodoProgress | null {
  if (!transcript.reader.marks.checklist) return null;
  const [latest] = entriesBackwards(transcript, 'checklist', RECENT.bytes);
  return (latest && (latest.at ?? '') >= start && progressIn(latest)) || null;
}

function callOf(call: Extract<Entry, { type: 'call' }>): Call {
  return { tool: safeLine(call.tool), subject: safeLine(call.subject ?? '') || null, at: timeOf(call) };
}

function timeOf({ at = '' }: Entry): string | null {
  return Number.isNaN(Date.parse(at)) ? null : new Date(at).toISOString();
}
