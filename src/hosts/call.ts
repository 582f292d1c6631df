import type * as z from 'zod/mini';
import { Cancelled, Failure, Misuse } from '../errors.ts';
import { caller, stopIfCancelled } from '../host/caller.ts';
import { type Connection, connect, isLinkFailure, type Route, unreachable } from '../ssh/connection.ts';
import type { Warn } from '../store/read.ts';
import { oneLine, plain } from '../text/plain.ts';
import { type Host, NOT_INSTALLED, noteReached, noteUnreached, routeTo, scriptFor } from './host.ts';
import { install } from './install.ts';
import { type Answer, answerSchema, readAs, readLine } from './messages.ts';

export interface Listener {
  note?: Warn;
  warn?: Warn;
  output?: NodeJS.WritableStream;
  /** Told when the sessions that the call was about last changed, by the host's clock. */
  asOf?(time: string): void;
}

/** Runs `ad serve <verb>` on a host, which first gets this build if it lacks it. `use` may be called twice. */
export async function serveOn(
  host: Host,
  verb: 'call' | 'follow',
  onLine: (line: string) => void,
  use: (connection: Connection) => void,
  route: Route = routeTo(host),
): Promise<Failure> {
  const run = () => {
    const connection = connect(route, scriptFor(host, 'serve', verb), onLine);
    use(connection);
    return connection.ended;
  };
  let { code, stderr } = await run();
  if (code === NOT_INSTALLED) ({ code, stderr } = await install(host, { ifMissing: true }).then(run));
  // What it amounts to, if the caller has not had its answer by now.
  return unreachable(
    route,
    `ad has ended there with code ${code}${stderr ? `: ${oneLine(stderr.slice(-300))}` : ''}`,
  );
}

/** Calls one of a host's use cases. One whose connection is cut runs to its end there. */
export async function callOn<T>(
  host: Host,
  name: string,
  input: object,
  schema: z.ZodMiniType<T>,
  listener: Listener = {},
): Promise<T> {
  stopIfCancelled();
  const { signal } = caller();
  let connection: Connection | undefined;
  let cancel = (): void => {};
  const answered = new Promise<Answer>((resolve, reject) => {
    const onLine = (line: string) => {
      const answer = readLine(answerSchema, host.name, line);
      if (answer.note) listener.note?.(answer.note);
      if (answer.warn) listener.warn?.(answer.warn);
      if (answer.output) listener.output?.write(plain(answer.output));
      if (answer.done || answer.failure) resolve(answer);
    };
    cancel = () => {
      connection?.input.write('cancel\n');
      reject(new Cancelled());
    };
    signal.addEventListener('abort', cancel);
    // JSON has no infinity, and a timeout that is left out means the same.
    const request = JSON.stringify({ name, input }, (_, value) => (value === Infinity ? undefined : value));
    serveOn(host, 'call', onLine, (made) => {
      connection = made;
      made.input.write(`${request}\n`);
    }).then(reject, reject);
  });
  try {
    const { done, failure } = await answered.catch((error) => {
      if (isLinkFailure(error)) noteUnreached(host, error);
      throw error;
    });
    noteReached(host);
    if (failure) throw new (failure.isMisuse ? Misuse : Failure)(failure.message, failure);
    if (done?.as_of) listener.asOf?.(done.as_of);
    return readAs(schema, host.name, done?.result);
  } finally {
    signal.removeEventListener('abort', cancel);
    connection?.release();
  }
}
