import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../src/host/processes.ts';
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

const TESTS_MS = 10_000;

/** From the command until the last task is gone, over one run of the tests. Each task is behind the base. */
async function landTogether(box, scale) {
  await scene(box, { sessions: 20, files: 100 });
  box.settings(`[notifications]\nenabled = false\n[test]\ncommand = "sleep ${TESTS_MS / 1000}"\n`);
  const names = Array.from({ length: 8 * scale }, (_, index) => `task-${index}`);
  for (const name of names) await box.commit(await shellTask(box, name), { [name]: '' }, 'feat: add a file');
  await box.commit(box.repo, { main: '' }, 'feat: move on');
  const start = performance.now();
  await box.ad('merge', '--auto', ...names);
  if (!(await until(() => !names.some((name) => existsSync(box.worktree(name))), 600_000, 50)))
    throw new Error('The tasks did not land.');
  const ms = performance.now() - start;
  return { value: ms / TESTS_MS, note: `${(ms / 1000).toFixed(1)} s` };
}

export const taskBenchmarks = [
  { rows: [['`ad new`, over bare git and tmux', 8]], run: newTask },
  { rows: [['`ad merge`, over its set-up and tests', 20]], run: mergeTask },
  { rows: [['Landing 8 tasks with `--auto`, over one test run of 10 s', 2.5]], run: landTogether },
];
