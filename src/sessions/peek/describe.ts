import type { Entry } from '../../agents/transcript.ts';
import { age } from '../../text/age.ts';
import type { Session } from '../record.ts';
import { entriesBackwards, type Transcript, transcriptOf } from '../transcripts/open.ts';
import type { TodoProgress } from './activity.ts';
import { safeLine, safeText } from './safe.ts';
import type { Snapshot } from './snapshot.ts';

const LABEL_WIDTH = 10;

/** Later lines are indented, so that an agent's text cannot pass for a label. */
export function labelled(label: string, text: string): string {
  return label.padEnd(LABEL_WIDTH) + text.replace(/\n(?=[^\n])/g, `\n${' '.repeat(LABEL_WIDTH)}`);
}

export function describeSnapshot(snapshot: Snapshot, stateWord: string): string {
  const { name, agent, reason, lastEventAt, progress, subagents } = snapshot;
  const callOf = (call: { tool: string; subject: string | null }) =>
    `${call.tool} ${call.subject ?? ''}`.trim();
  const running = subagents.filter((each) => each.running);
  const finished = subagents.length - running.length;
  const fields: [string, string | null][] = [
    ['Warning', snapshot.warning],
    ['Goal', snapshot.goal],
    ['Progress', progress && describeProgress(progress)],
    ['Reply', snapshot.latestReply],
    ...snapshot.recentResults.map((result): [string, string] => [
      result.failed ? 'Failed' : 'Ran',
      `${callOf(result)}\n${result.text}`.trim(),
    ]),
    ['Pending', snapshot.pendingTools.map(callOf).join('\n')],
    [
      'Subagents',
      [
        ...running.map((each) => `${each.name ?? each.id} (running)`),
        ...(finished ? [`${finished} finished`] : []),
      ].join(', '),
    ],
  ];
  const heading = [
    name,
    agent,
    reason ? `${stateWord}: ${reason}` : stateWord,
    lastEventAt && `last wrote ${age(lastEventAt, Date.parse(snapshot.observedAt))} ago`,
  ];
  const lines = fields.flatMap(([label, text]) => (text ? labelled(label, text) : []));
  return [heading.filter(Boolean).join(' · '), ...lines].join('\n');
}

function describeProgress({ source, done, total, text }: TodoProgress): string {
  if (source === 'statement') return `"${text}"`;
  return `${done} of ${total} checked${text ? `; next: ${text}` : ''}`;
}

const REPLY_WITHIN_BYTES = 4 * 1024 * 1024;

/** The last thing that the agent has said since it was prompted. A plan is given as it is, since it may be approved. */
export function lastReply(session: Session, type: 'reply' | 'plan' = 'reply'): string | undefined {
  const transcript = transcriptOf(session);
  for (const entry of transcript
    ? entriesBackwards(transcript, undefined, { within: REPLY_WITHIN_BYTES })
    : []) {
    if (entry.type === 'prompt') break;
    if (entry.type === type) return type === 'plan' ? entry.text : safeText(entry.text, TEXT_LIMIT * 4);
  }
  return undefined;
}

const ENTRIES_SHOWN = 40;
const TEXT_LIMIT = 8000;

/** The end of a conversation as plain, masked text, oldest first. */
export function recentConversation(transcript: Transcript): string {
  const shown: string[] = [];
  for (const entry of entriesBackwards(transcript)) {
    const text = describeEntry(entry);
    if (text && shown.unshift(text) === ENTRIES_SHOWN) break;
  }
  return shown.join('\n').trimStart();
}

function describeEntry(entry: Entry): string | undefined {
  if (entry.type === 'prompt') return `\n${labelled('User', safeText(entry.text, TEXT_LIMIT))}`;
  if (entry.type === 'reply') return labelled('Agent', safeText(entry.text, TEXT_LIMIT));
  if (entry.type === 'plan') return labelled('Plan', safeText(entry.text, TEXT_LIMIT));
  if (entry.type === 'call') return labelled('Tool', safeLine(`${entry.tool} ${entry.subject ?? ''}`));
  return undefined;
}
