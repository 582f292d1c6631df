import { appendFileSync, readFileSync, rmSync, statSync } from 'node:fs';
import { Failure } from '../errors.ts';
import { ifPresent, namesIn } from '../host/files.ts';
import { parseJson } from '../text/json.ts';
import { ensureStateFolder, statePath } from './paths.ts';

// Any process appends, and none takes a lock, so a number cannot be written with its event. It is the event's place:
// each file is named after its first, and holds only the lines that begin within its first FILE_BYTES.

export interface LogEvent {
  seq: number;
  time: string;
  type: string;
  /** Its name, or null for a session that has no task. */
  task: string | null;
  [field: string]: unknown;
}

const FILE_BYTES = 256 * 1024;
const FILES_KEPT = 16;

const pathOf = (first: number): string => statePath('log', `${first}.jsonl`);
const sizeOf = (first: number): number => statSync(pathOf(first), { throwIfNoEntry: false })?.size ?? 0;

function firstNumbers(): number[] {
  const numbers = namesIn(statePath('log')).flatMap((name) => /^(\d+)\.jsonl$/.exec(name)?.[1] ?? []);
  return numbers.map(Number).sort((a, b) => a - b);
}

/** The lines that count, and whether more ever can. */
function readFile(first: number): { lines: string[]; isFull: boolean } {
  const bytes = ifPresent(() => readFileSync(pathOf(first))) ?? Buffer.alloc(0);
  const last = bytes.indexOf('\n', FILE_BYTES - 1);
  const end = last < 0 ? bytes.lastIndexOf('\n') : last;
  return {
    lines: bytes.toString('utf8', 0, Math.max(end, 0)).split('\n').filter(Boolean),
    isFull: last >= 0,
  };
}

export function appendToLog(event: Omit<LogEvent, 'seq'>): void {
  ensureStateFolder('log');
  const line = JSON.stringify(event);
  const files = firstNumbers();
  for (let first = files.at(-1) ?? 1; ; ) {
    // The line break in front ends whatever a full disk has left unfinished.
    appendFileSync(pathOf(first), `\n${line}\n`, { mode: 0o600 });
    if (sizeOf(first) < FILE_BYTES) return;
    const { lines } = readFile(first);
    if (lines.includes(line)) return;
    first += lines.length;
    for (const old of files.slice(0, 1 - FILES_KEPT)) rmSync(pathOf(old), { force: true });
  }
}

/** Oldest first. Left out, `since` means all that is kept. */
export function readLog(since?: number): LogEvent[] {
  const files = firstNumbers();
  const [oldest = 1] = files;
  if (since !== undefined && since + 1 < oldest) throw lacks(since, `its oldest event is ${oldest}`);
  const events: LogEvent[] = [];
  let first = files.findLast((each) => each <= (since ?? 0) + 1) ?? oldest;
  for (let isFull = true; isFull; ) {
    const file = readFile(first);
    for (const line of file.lines) {
      const [seq, event] = [first++, parseJson(line) as Omit<LogEvent, 'seq'> | undefined];
      if (event?.type && seq > (since ?? 0)) events.push({ seq, ...event } as LogEvent);
    }
    isFull = file.isFull && file.lines.length > 0;
  }
  if (since !== undefined && since >= first)
    throw lacks(since, 'it has not got that far, or has begun again');
  return events;
}

function lacks(seq: number, why: string): Failure {
  return new Failure(`The log has no event ${seq}: ${why}.`, {
    code: 'cursor_expired',
    hint: 'Read all that is kept, without --since.',
  });
}
