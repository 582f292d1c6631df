import { closeSync, constants, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { hasCode } from '../errors.ts';
import { namesIn, readText } from '../host/files.ts';
import { digest } from '../store/digest.ts';
import { statePath } from '../store/paths.ts';
import { writeAtomically } from '../store/write.ts';

// A hook in its `dialog` mode waits on a pipe here, beside a copy of its event, until it is answered or released.
const requestPath = (request: string, kind: 'pipe' | 'event' | 'answer'): string =>
  statePath('requests', `${request}.${kind}`);

export function waitingRequests(): string[] {
  return [...new Set(namesIn(statePath('requests')).map((name) => name.replace(/\.\w+$/, '')))];
}

/** Names the event of a dialog whose hook does not wait. */
export function keptRequest(
  session: string,
  { call, request }: { call: string; request: string | null },
): string {
  return `kept-${digest(session, call, request ?? '')}`;
}

/** A record holds only the start of what is asked, and the user must be able to read all of it. */
export function keepRequest(request: string, event: string): void {
  writeAtomically(requestPath(request, 'event'), event, { fsync: false });
}

/** The payload with which the dialog was opened, for as long as it is open. */
export function requestPayload(request: string): unknown {
  const text = readText(requestPath(request, 'event'));
  return text && JSON.parse(text.slice(text.indexOf('\n\n')));
}

/** Has the hook print this to its agent. False if it no longer waits. */
export function answerRequest(request: string, answer: unknown): boolean {
  writeFileSync(requestPath(request, 'answer'), `${JSON.stringify(answer)}\n`, { mode: 0o600 });
  return wake(request);
}

/** Lets the hook of a dialog that has closed end, saying nothing. */
export function releaseRequest(request: string): void {
  if (wake(request)) return;
  for (const kind of ['pipe', 'event', 'answer'] as const)
    rmSync(requestPath(request, kind), { force: true });
}

function wake(request: string): boolean {
  try {
    const pipe = openSync(requestPath(request, 'pipe'), constants.O_WRONLY | constants.O_NONBLOCK);
    writeSync(pipe, '\n');
    closeSync(pipe);
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENXIO', 'EPIPE')) return false;
    throw error;
  }
}
