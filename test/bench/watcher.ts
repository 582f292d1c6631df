import { setTimeout as sleep } from 'node:timers/promises';
import { agentTask } from '../support/stand-in.ts';
import { inNodeStarts, timeOf } from './measure.ts';

const SECONDS = 30;
const TICKS_PER_SECOND = 100;

/** They have no status file, so their screens count. */
async function quietSessions(box) {
  for (let index = 0; index < 20; index++) await agentTask(box, `task-${index}`);
  // The status line counts a wait's first minute in seconds.
  await sleep(60_000);
}

/** Its own time and that of the tmux clients it ran. Linux only. */
function ticksOf(box) {
  const fields = box.read(`/proc/${box.watcherPid}/stat`).split(') ')[1].split(' ').map(Number);
  return { own: fields[11] + fields[12], children: fields[13] + fields[14] };
}

async function processorShare(box) {
  await quietSessions(box);
  const before = ticksOf(box);
  await sleep(SECONDS * 1000);
  const after = ticksOf(box);
  const percent = (key) => (100 * (after[key] - before[key])) / TICKS_PER_SECOND / SECONDS;
  return { value: percent('own'), note: `its tmux clients ${percent('children').toFixed(2)} more` };
}

async function memory(box) {
  await quietSessions(box);
  const kilobytes = Number(await box.must('ps', ['-o', 'rss=', '-p', String(box.watcherPid)]));
  return { value: kilobytes / 1000, note: 'resident' };
}

function newTask(box) {
  return inNodeStarts(box, (run) => {
    const bare = `git worktree add -q -b bare-${run} ../bare-${run} && tmux new-window -d`;
    return timeOf(box, 'ad', ['new', `task-${run}`, '-d', '-a', 'shell']) - timeOf(box, 'sh', ['-c', bare]);
  });
}

export const WATCHER_BENCHMARKS = [
  ['`ad new`, over bare git and tmux', 8, newTask],
  ['The watcher with 20 quiet sessions, % of a core', 1, processorShare],
  ['The watcher with 20 quiet sessions, MB', 70, memory],
];
