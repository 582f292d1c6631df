import type * as z from 'zod/mini';
import { until } from '../../host/processes.ts';
import { callOn } from '../../hosts/call.ts';
import { requireHost } from '../../hosts/host.ts';
import { storedSessions } from '../../sessions/files.ts';
import { tellWatcher } from '../../sessions/inbox/wake.ts';
import type { RemoteTask } from '../../tasks/record.ts';
import type { Context } from '../context.ts';

/** Long enough for a watcher to start and connect. */
const CATCHING_UP_MS = 5000;

/** Calls a task's host, and returns once what that has changed shows here, so that the next command sees it. */
export async function callFor<T>(
  { progress }: Context,
  task: RemoteTask,
  name: string,
  input: object,
  schema: z.ZodMiniType<T>,
): Promise<T> {
  let asOf = '';
  const { note, warn, output } = progress;
  const listener = { note, warn, output, asOf: (time: string) => (asOf = time) };
  const result = await callOn(requireHost(task.host), name, { ref: task.id, ...input }, schema, listener);
  const isShown = () =>
    !asOf ||
    storedSessions(() => {}).some(
      ({ task_id, on_host }) => task_id === task.id && on_host && on_host.updated_at >= asOf,
    );
  if (isShown()) return result;
  tellWatcher();
  await until(isShown, CATCHING_UP_MS, 25);
  return result;
}
