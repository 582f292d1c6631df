import { setTimeout as sleep } from 'node:timers/promises';
import { shellTask } from '../support/setup.ts';
import { inNodeStarts, timeOf } from './measure.ts';
import { scene } from './scene.ts';

async function newTask(box, scale) {
  await scene(box, { sessions: 20 * scale, files: 100 * scale });
  return inNodeStarts(box, (run) => {
    const bare = `git worktree add -q -b bare-${run} ../bare-${run} && tmux new-window -d`;
    return timeOf(box, 'ad', ['new', `task-${run}`, '-d', '-a', 'claude']) - timeOf(box, 'sh', ['-c', bare]);
  });
}

/** Each task has a commit and is behind the base, so it is rebased. The tests do nothing. */
async function mergeTask(box, scale) {
  await scene(box, { sessions: 20 * scale, files: 100 * scale });
  box.settings('[notifications]\nenabled = false\n[test]\ncommand = "true"\n');
  return inNodeStarts(box, async (run) => {
    await box.commit(await shellTask(box, `task-${run}`), { [`task-${run}`]: '' }, 'feat: add a file');
    await box.commit(box.repo, { [`main-${run}`]: '' }, 'feat: move on');
    await sleep(200);
    return timeOf(box, 'ad', ['merge', `task-${run}`]);
  });
}

export const taskBenchmarks = [
  { rows: [['`ad new`, over bare git and tmux', 8]], run: newTask },
  { rows: [['`ad merge`, over its set-up and tests', 20]], run: mergeTask },
];
