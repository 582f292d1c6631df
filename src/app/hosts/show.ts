import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { ANSWERS } from '../../agents/control.ts';
import { DIALOGS } from '../../agents/events.ts';
import { Failure } from '../../errors.ts';
import { caller, onBehalfOf } from '../../host/caller.ts';
import { callOn } from '../../hosts/call.ts';
import { loadReach, requireHost } from '../../hosts/host.ts';
import { showFrom } from '../../hosts/terminal.ts';
import { tellWatcher } from '../../sessions/inbox/wake.ts';
import { SSH_FAILED } from '../../ssh/connection.ts';
import { isRemote, loadTasks, type RemoteTask } from '../../tasks/record.ts';
import { plain } from '../../text/plain.ts';
import type { Look } from '../look.ts';

// What the user sees of a remote task: its pane in a window here, its review screen, and the picker's preview.

const PREVIEW_MS = 4000;
const CLEAR = '\x1b[?1049l\x1b[?1000l\x1b[?1006l\x1b[0m\x1b[?25h\x1b[H\x1b[2J';

/** Shows the task's window until that closes. After a cut it waits for the watcher to get through, and tries no host itself. */
export async function keepAttached(id: string): Promise<void> {
  const find = () =>
    loadTasks(() => {})
      .filter(isRemote)
      .find((task) => task.id === id);
  for (let task = find(); task; task = find()) {
    const { host, name } = task;
    const isBack = () => !loadReach(host)?.problem && !find()?.on_host?.offline_since;
    // Nor does a host that has yet to get this build, or to make the task, end the window.
    if (isBack() && showFrom(requireHost(host), 'serve', 'attach', id) === 0 && find()?.host === host) return;
    tellWatcher();
    let said = '';
    do {
      const now = `${loadReach(host)?.problem ?? `Waiting for ${host}.`}\n${name} goes on there, and this window comes back by itself.\n`;
      if (now !== said) process.stdout.write(CLEAR + plain(now));
      said = now;
      await sleep(2000);
    } while (find()?.host === host && !isBack());
  }
}

/** Runs a screen of `ad` on the task's host. `words` need no quotes. */
export async function showOnHost(task: RemoteTask, ...words: string[]): Promise<boolean> {
  const host = requireHost(task.host);
  // This fails in plain words, and brings the host up to this build.
  await callOn(host, 'ping', {}, z.unknown());
  const code = showFrom(host, ...words);
  if (code !== SSH_FAILED) return code === 0;
  process.stdout.write(CLEAR);
  throw new Failure(`The connection to ${host.name} was cut.`, {
    code: 'host_unreachable',
    fault: 'machine',
  });
}

const text = z.string().check(z.maxLength(2_000_000));
const option = z.object({ label: text, description: z.optional(text) });
const previewSchema = z.partial(
  z.object({
    ...{ screen: text, reply: text },
    request: z.object({
      ...{ dialog: text, kind: z.enum(DIALOGS), text, isScreen: z.boolean(), isWhole: z.boolean() },
      questions: z.array(
        z.looseObject({ question: text, options: z.array(option), takesSeveral: z.boolean() }),
      ),
      ...{ options: z.array(text), answers: z.array(z.enum(ANSWERS)) },
    }),
  }),
);

/** It gives up soon, since the picker loads one preview at a time. */
export async function previewOf(task: RemoteTask, colour: boolean): Promise<Look> {
  const problem =
    task.on_host?.offline_since && (loadReach(task.host)?.problem ?? `${task.host} is offline.`);
  if (problem) throw new Failure(problem);
  const signal = AbortSignal.timeout(PREVIEW_MS);
  const call = () => callOn(requireHost(task.host), 'preview', { ref: task.id, colour }, previewSchema);
  return onBehalfOf({ ...caller(), signal }, call).catch((error) => {
    throw signal.aborted ? new Failure(`${task.host} is slow to answer.`) : error;
  });
}
