// Waiting for what ad does in the background, and killing that on the way.
import { setTimeout as sleep } from 'node:timers/promises';
import { signal } from '../../src/host/processes.ts';
import { Violation, type World } from './world.ts';

const LOOK_MS = 150;
const PATIENCE_MS = 180_000;
/** These wait for the user. */
const STUCK = /must land first|is under way/;

/** Until no landing can go on. With `killAfter`, the watcher and its job are killed that many looks after the job starts. */
export async function untilSettled(world: World, killAfter: number | undefined) {
  const { box } = world;
  const deadline = performance.now() + PATIENCE_MS;
  let looksLeft = killAfter;
  for (;;) {
    await sleep(LOOK_MS);
    const landings = (await box.rows()).flatMap(({ landing }) => landing ?? []);
    const isOver = landings.every(({ step, reason }) => step === 'stopped' || STUCK.test(reason));
    const jobs = isOver || looksLeft ? await box.jobs() : [];
    if (isOver && jobs.length === 0) break;
    if (jobs.length > 0 && looksLeft && --looksLeft === 0) {
      world.steps.push('  the watcher and its job are killed');
      world.tally.interruptions++;
      for (const pid of [box.watcherPid, ...jobs.map((job) => -job)].filter(Boolean)) signal(pid, 'SIGKILL');
    }
    if (performance.now() > deadline) throw new Violation('a landing ends', JSON.stringify(landings));
  }
  // The next command settles what a killed one had begun.
  if (looksLeft === 0) await box.ad('ls');
}
