import { stampOf } from '../../host/files.ts';
import { entriesBackwards, type Transcript } from './open.ts';

interface Read {
  stamp: string;
  since: number;
  prompts: { at: number; gist: string }[];
}

/** A screen asks again and again, and for each of its comments. */
const known = new Map<string, Read>();

/** An agent may change blanks, and drop what is invisible. */
const gistOf = (text: string): string => text.replace(/[\s\p{C}]/gu, '');

/** Whether the model has had a prompt with this text in it since a time. */
export function wasPrompted(transcript: Transcript, text: string, since: number): boolean {
  const stamp = stampOf(transcript.path);
  let read = known.get(transcript.path);
  if (read?.stamp !== stamp || read.since > since) {
    read = { stamp, since, prompts: promptsSince(transcript, since) };
    known.set(transcript.path, read);
  }
  return read.prompts.some(({ at, gist }) => at > since && gist.includes(gistOf(text)));
}

function promptsSince(transcript: Transcript, since: number): Read['prompts'] {
  const prompts: Read['prompts'] = [];
  for (const entry of entriesBackwards(transcript)) {
    const at = Date.parse(entry.at ?? '');
    if (entry.type === 'prompt') prompts.push({ at, gist: gistOf(entry.text) });
    // A prompt that waited bears the time at which it was typed, so only the others' times are in order.
    else if (at < since && entry.type !== 'identity') break;
  }
  return prompts;
}
