import type { Entry } from '../../agents/transcript.ts';
import { entriesBackwards, type Transcript } from '../transcripts/open.ts';
import { labelled } from './describe.ts';
import { safeLine, safeText } from './safe.ts';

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
