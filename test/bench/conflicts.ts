import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellTask } from '../support/setup.ts';
import { median, timeOf } from './measure.ts';

const RUNS = 7;
const fileAt = (index) => `src/${index % 100}/${index}.js`;

/** Every task has a commit and an uncommitted edit, and is behind the base. Five pairs conflict. */
async function mergeStatus(box) {
  const files = Array.from({ length: 10_000 }, (_, index) => [fileAt(index), `${index}\n`]);
  await box.commit(box.repo, Object.fromEntries(files), 'feat: fill');
  const worktrees = [];
  for (let index = 0; index < 20; index++) {
    const { directory } = JSON.parse(await box.ad('new', `task-${index}`, '-d', '-a', 'shell', '--json'));
    await box.commit(directory, { [fileAt(100 + index)]: 'committed\n' }, 'feat: change');
    box.write(join(directory, fileAt(index < 10 ? index >> 1 : index)), `edit ${index}\n`);
    worktrees.push(directory);
  }
  await box.commit(box.repo, { 'later.js': '' }, 'feat: move on');
  // Until an index is a second younger than its files, git reads them all.
  await sleep(1100);
  const script = 'for each; do git -C "$each" status --porcelain; done';
  const statuses = () => timeOf(box, 'sh', ['-c', script, 'sh', ...worktrees]);
  statuses();
  await box.rows('--git');
  const compare = (prepare) => {
    const [own, baseline] = [[], []];
    for (let run = 0; run < RUNS; run++) {
      prepare();
      baseline.push(statuses());
      own.push(timeOf(box, 'ad', ['ls', '--git']));
    }
    const [ms, gitMs] = [median(own), median(baseline)];
    return { value: ms / gitMs, note: `${ms.toFixed(0)} / ${gitMs.toFixed(0)} ms` };
  };
  return [compare(() => rmSync(join(box.state, 'outlook'), { recursive: true })), compare(() => {})];
}

/** Every task has changed the same file and is behind the base. Each conflicts with a tenth of the others. */
async function crowd(box) {
  const lines = Array.from({ length: 200 }, (_, index) => `${index}\n`);
  await box.commit(box.repo, { 'src/shared.js': lines.join('') }, 'feat: share');
  let made = 0;
  const firstRunWith = async (tasks) => {
    for (; made < tasks; made++) {
      const changed = lines.with((made % 10) * 20, `task ${made}\n`).join('');
      await box.commit(await shellTask(box, `task-${made}`), { 'src/shared.js': changed }, 'feat: change');
    }
    await box.commit(box.repo, { [`later-${tasks}.js`]: '' }, 'feat: move on');
    await sleep(1100);
    return median(
      Array.from({ length: RUNS }, () => {
        rmSync(join(box.state, 'outlook'), { recursive: true, force: true });
        return timeOf(box, 'ad', ['ls', '--git']);
      }),
    );
  };
  const [few, many] = [await firstRunWith(10), await firstRunWith(100)];
  return { value: many / few, note: `${many.toFixed(0)} / ${few.toFixed(0)} ms` };
}

export const conflictBenchmarks = [
  {
    rows: [['`ad ls --git`, 100 tasks that all touch one file, over 10 such tasks', 12]],
    run: crowd,
    hasOneSize: true,
  },
  {
    rows: [
      ['`ad ls --git`, 20 tasks of 10,000 files, over a `git status` in each', 3],
      ['`ad ls --git` again', 3],
    ],
    run: mergeStatus,
    // Ten times would be two million files.
    hasOneSize: true,
  },
];
