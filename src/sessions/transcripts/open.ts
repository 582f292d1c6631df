import { statSync } from 'node:fs';
import { adapterNamed } from '../../agents/registry.ts';
import type { Entry, Reader } from '../../agents/transcript.ts';
import { Failure } from '../../errors.ts';
import { parseJson } from '../../text/json.ts';
import type { Session } from '../record.ts';
import { linesBackwards, linesFrom, type Span } from './lines.ts';

export interface Transcript {
  path: string;
  reader: Reader;
}

const IDENTITY_WITHIN_LINES = 200;

/** A line that is not JSON is half written, or damaged, and says nothing. */
export function entriesIn(line: Buffer, reader: Reader): Entry[] {
  return reader.entries(parseJson(line.toString()));
}

/** A session's transcript, once it is seen to be that session's own. */
export function requireTranscript({ agent, conversation: path, session_id }: Session): Transcript {
  const reader = adapterNamed(agent ?? '')?.reader;
  const hint = `See its pane with: ad tail ${session_id.slice(0, 8)}`;
  if (!reader) throw new Failure(`ad reads no transcript of ${agent ?? 'that program'}.`, { hint });
  if (!path || !statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw new Failure(`That session has no transcript${path ? `: ${path} is missing` : ' yet'}.`, { hint });
  }
  if (isOf(session_id, { path, reader })) return { path, reader };
  throw new Failure(`${path} is not the transcript of session ${session_id}.`, { hint });
}

/** The same, or nothing. */
export function transcriptOf(session: Session): Transcript | undefined {
  try {
    return requireTranscript(session);
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** A forked conversation begins with rows of the one that it came from, so the end counts too. */
function isOf(id: string, { path, reader }: Transcript): boolean {
  const owners: string[] = [];
  for (const lines of [linesFrom(path), linesBackwards(path)]) {
    let read = 0;
    for (const line of lines) {
      const identity = entriesIn('bytes' in line ? line.bytes : line, reader).find(
        (entry) => entry.type === 'identity',
      );
      if (identity) owners.push(identity.session);
      if (identity || ++read > IDENTITY_WITHIN_LINES) break;
    }
    if (owners.includes(id)) return true;
  }
  return owners.length === 0;
}

/** Newest first, each once. With `type`, rows that cannot hold one are not parsed. */
export function* entriesBackwards(
  { path, reader }: Transcript,
  type?: Entry['type'],
  span?: Span,
): Generator<Entry> {
  const resultMark = type === 'prompt' && reader.resultMark && Buffer.from(reader.resultMark);
  const seen = new Set<string>();
  for (const line of linesBackwards(path, type && reader.marks[type], span)) {
    if (resultMark && line.includes(resultMark)) continue;
    const entries = entriesIn(line, reader).filter((entry) => !type || entry.type === type);
    const message = entries[0]?.message;
    if (message && seen.has(message)) continue;
    if (message) seen.add(message);
    yield* entries.reverse();
  }
}

/** Bisecting any further would read as much as it saves. */
const NEAR_BYTES = 4 * 1024 * 1024;

/** An offset before which lie all the rows that were written up to a time, and few others. */
export function offsetAfter(transcript: Transcript, time: number): number {
  let [low, high] = [0, statSync(transcript.path).size];
  while (high - low > NEAR_BYTES) {
    const middle = Math.floor((low + high) / 2);
    if (lastTimeBefore(transcript, middle) > time) high = middle;
    else low = middle;
  }
  return high;
}

function lastTimeBefore(transcript: Transcript, end: number): number {
  for (const { at } of entriesBackwards(transcript, undefined, { end, within: NEAR_BYTES }))
    if (at) return Date.parse(at);
  return Number.NEGATIVE_INFINITY;
}
