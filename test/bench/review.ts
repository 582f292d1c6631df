import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onBehalfOf } from '../../src/host/caller.ts';
import { readText } from '../../src/host/files.ts';
import { takeBeforeSending } from '../../src/tasks/checkpoints/take.ts';
import { loadTasks } from '../../src/tasks/record.ts';
import { contextIn } from '../support/context.ts';
import { shellTask } from '../support/setup.ts';
import { inNodeStarts, median, observedTerminal, timeOf } from './measure.ts';

const filesOf = (amount, textOf) =>
  Object.fromEntries(
    Array.from({ length: amount }, (_, index) => [`src/${index % 100}/${index}.ts`, textOf(index)]),
  );

/** As the watcher takes it: in a process that is running. Twenty files have changed since the last, or been committed. */
async function checkpoint(box, scale) {
  await box.git('config', 'gc.auto', '0');
  await box.commit(
    box.repo,
    filesOf(10_000 * scale, (index) => `${index}\n`),
    'feat: fill',
  );
  await box.git('gc', '-q');
  const directory = await shellTask(box, 'login');
  await sleep(2000);
  await box.git('-C', directory, 'status');
  const results = [];
  for (const commits of [false, true]) {
    const [own, status] = [[], []];
    for (let run = 0; run < 21; run++) {
      const changed = filesOf(20, (index) => `${commits} ${run} ${index}\n`.repeat(200));
      if (commits) await box.commit(directory, changed, 'feat: change');
      else for (const [path, text] of Object.entries(changed)) box.write(join(directory, path), text);
      await onBehalfOf(contextIn(box), async () => {
        const [task] = loadTasks(() => {});
        const start = performance.now();
        await takeBeforeSending(task, { session_id: 'bench' }, []);
        own.push(performance.now() - start);
      });
      status.push(timeOf(box, 'git', ['-C', directory, 'status']));
    }
    results.push({
      value: median(own) / median(status),
      note: `${median(own).toFixed(0)} / ${median(status).toFixed(0)} ms`,
    });
  }
  return results;
}

/** In each file, every fourth of 200 lines is replaced. */
async function screen(box, scale) {
  const textOf = (word) => (index) =>
    Array.from(
      { length: 200 },
      (_, line) =>
        `export const ${line % 4 ? 'same' : word}${index}x${line} = compute('${line}', [1, 2]); // why\n`,
    ).join('');
  await box.commit(box.repo, filesOf(100 * scale, textOf('old')), 'feat: fill');
  await box.commit(await shellTask(box, 'login'), filesOf(100 * scale, textOf('new')), 'feat: change');
  const terminal = observedTerminal(
    box,
    `while read -r _; do sh -c 'echo $$ >${box.root}/pid; exec ad review login'; echo closed; done`,
  );
  const open = () => terminal.timeUntil('q close', () => terminal.press('Enter'));
  const frame = await inNodeStarts(box, async () => {
    const ms = await open();
    await terminal.timeUntil('closed', () => terminal.press('q'));
    return ms;
  });
  await open();
  const key = async (name, text) => {
    await sleep(300);
    return terminal.timeUntil(text, () => terminal.press(name));
  };
  const paging = await inNodeStarts(box, (run) => key(run % 2 ? 'PPage' : 'NPage', 'compute'));
  const next = await inNodeStarts(box, (run) => key('Right', `${run + 2}/${100 * scale}`));
  const kilobytes = /VmHWM:\s*(\d+)/.exec(
    readText(`/proc/${Number(readText(join(box.root, 'pid')))}/status`),
  )[1];
  return [frame, paging, next, { value: Math.round(kilobytes / 1024) }];
}

export const reviewBenchmarks = [
  {
    rows: [
      ['A checkpoint among 10,000 files, over `git status`', 2],
      ['The same after a commit', 2],
    ],
    run: checkpoint,
  },
  {
    rows: [
      ["The review screen's first frame, 100 files and 10,000 changed lines", 6],
      ['A key there: the next page', 0.5],
      ['A key there: the next file', 0.5],
      ['The review screen: MB', 150],
    ],
    run: screen,
  },
];
