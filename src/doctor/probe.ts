import { rmSync } from 'node:fs';
import { samplePrompt } from '../agents/claude/sample.ts';
import { caller, INTERRUPTS } from '../host/caller.ts';
import { readText } from '../host/files.ts';
import { until } from '../host/processes.ts';
import { capture } from '../host/run.ts';
import { loadSession, sessionPath } from '../sessions/files.ts';
import { historyPath } from '../sessions/history.ts';
import { discardEventFile, listInbox, post } from '../sessions/inbox/inbox.ts';
import type { Session } from '../sessions/record.ts';
import { quietly } from './known.ts';

/** Longer than a watcher's lease, and than a new one waits for the lock of one that was killed. */
export const PATIENCE_MS = 8000;

const recorded = (id: string): Session | undefined => loadSession(sessionPath(id), quietly);
const ownEvents = (id: string) =>
  listInbox().filter(({ path, size }) => size < 4096 && readText(path)?.includes(`"${id}"`));

/** Posts an event that means nothing, and says whether a watcher took it. */
export function eventIsTaken(afterPosting: () => void): Promise<boolean> {
  return leavingNothing((id) => {
    post({ session: id, event: { type: 'noted' } });
    afterPosting();
    return until(() => ownEvents(id).length === 0, PATIENCE_MS);
  });
}

/**
 * Fires a hook as an agent would, for a session that is running while `look` is.
 * That state notifies nobody, and with no pane the session marks no window and displaces no other.
 */
export function withProbeSession<T>(
  hook: string,
  look: (fault: string | undefined) => Promise<T>,
): Promise<T> {
  return leavingNothing(async (id) => {
    const { agent, payload } = samplePrompt(id);
    const env = ownEnvironment();
    const { code } = await capture('/bin/sh', [hook, agent, String(process.pid)], {
      env,
      input: JSON.stringify(payload),
      timeout: PATIENCE_MS,
    });
    if (code !== 0) return look(`${hook} ended with code ${code}`);
    if (ownEvents(id).length === 0 && !recorded(id)) return look(`${hook} left nothing in the inbox`);
    const arrived = await until(() => recorded(id) !== undefined, PATIENCE_MS);
    return look(arrived ? undefined : "no watcher took the hook's event");
  });
}

/** Without what ties a hook to a pane, a launch or a task. */
function ownEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(caller().env).filter(([name]) => !/^(TMUX(_PANE)?|AD_\w+)$/.test(name)),
  );
}

/** Ctrl-C takes effect once the session is gone again. */
async function leavingNothing<T>(work: (id: string) => Promise<T>): Promise<T> {
  // A new one each time, since the watcher remembers the last for up to a second.
  const id = `ad-doctor-${process.pid}-${Date.now()}`;
  let received: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals) => {
    received = signal;
  };
  for (const signal of INTERRUPTS) process.on(signal, hold);
  try {
    return await work(id);
  } finally {
    await erase(id);
    for (const signal of INTERRUPTS) process.off(signal, hold);
    if (received) process.kill(process.pid, received);
  }
}

async function erase(id: string): Promise<void> {
  // The watcher writes an ended session no more, so deleting it cannot cross a write.
  if (recorded(id)) {
    post({ session: id, event: { type: 'ended', how: 'stop' } });
    await until(() => ownEvents(id).length === 0, PATIENCE_MS);
  }
  for (const file of ownEvents(id)) discardEventFile(file);
  for (const path of [sessionPath(id), historyPath(id)]) rmSync(path, { force: true });
}
