import * as z from 'zod/mini';
import { loadBoard } from '../board/load.ts';
import { resolveRow } from '../board/resolve.ts';
import { onBehalfOf } from '../host/caller.ts';
import { WakeSignal } from '../host/wake-signal.ts';
import { type LogEvent, readLog } from '../store/log.ts';
import { ensureStateFolder } from '../store/paths.ts';
import { type Context, refSchema, useCase } from './context.ts';

/** Some file systems tell of no change. */
const UNTOLD_MS = 2000;

const input = z.object({ ref: refSchema, since: z.optional(z.int()) });
const event = z.looseObject({
  seq: z.int(),
  time: z.string(),
  type: z.string(),
  task: z.nullable(z.string()),
});

/** What has happened, oldest first: to one task or session, removed ones too, or to all. */
export const log = useCase({ input, result: z.array(event) }, async (context, { ref, since }) =>
  readLog(since).filter(await isAbout(context, ref)),
);

/** The same, and then each event as it comes, until the caller gives up. */
export function followLog(
  context: Context,
  { ref, since }: z.infer<typeof input>,
  onEvent: (event: LogEvent) => void,
): Promise<void> {
  return onBehalfOf(context, async () => {
    const isWanted = await isAbout(context, ref);
    const { watch } = await import('chokidar');
    const changes = new WakeSignal();
    const files = watch(ensureStateFolder('log'), { depth: 0 });
    for (const name of ['raw', 'ready', 'error'] as const) files.on(name, () => changes.send());
    context.signal.addEventListener('abort', () => changes.send());
    try {
      for (let cursor = since; !context.signal.aborted; await changes.wait(UNTOLD_MS)) {
        const events = readLog(cursor);
        cursor = events.at(-1)?.seq ?? cursor;
        for (const each of events.filter(isWanted)) onEvent(each);
      }
    } finally {
      await files.close();
    }
  });
}

async function isAbout(
  { progress }: Context,
  ref: string | undefined,
): Promise<(event: LogEvent) => boolean> {
  if (ref === undefined) return () => true;
  const isNamed = ({ task, repo, task_id }: LogEvent) => [task, `${repo}/${task}`, task_id].includes(ref);
  // A name covers every task that has had it.
  if (readLog().some(isNamed)) return isNamed;
  const { key, task } = resolveRow(await loadBoard(progress.warn), ref);
  return (each) => (task ? each.task_id : each.session_id) === key;
}
