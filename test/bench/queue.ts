import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../src/host/processes.ts';
import { Sandbox } from '../support/sandbox.ts';
import { standInOf } from '../support/stand-in.ts';
import { median, timeOf } from './measure.ts';
import { hookCall, scene } from './scene.ts';

const RUNS = 9;

function fill(box, amount) {
  const items = Array.from(
    { length: amount },
    (_, index) => `- Item ${index}\n  Add a login form to the shop.\n`,
  );
  return box.ad(
    'new',
    '--from',
    box.write(join(box.home, 'todo.md'), items.join('')),
    '-a',
    'claude',
    '--no-skill',
  );
}

/** From the hook that ends one task's turn until the next one's agent runs. */
async function nextStart(box, scale) {
  await scene(box, { sessions: 2, files: 100 });
  box.settings('[notifications]\nenabled = false\n[queue]\nmax_running = 1\n');
  await fill(box, 500 * scale);
  const seconds = [];
  for (let index = 0; index < RUNS; index++) {
    const agent = await standInOf(box, `item-${index}`);
    await agent.fire('UserPromptSubmit');
    await sleep(1500);
    const start = performance.now();
    spawnSync('/bin/sh', ...hookCall(agent, 'Stop'));
    if (!(await until(() => existsSync(join(box.root, `started-item-${index + 1}`)), 60_000, 5)))
      throw new Error('No task started.');
    seconds.push((performance.now() - start) / 1000);
  }
  return { value: median(seconds) };
}

async function listing(box, scale) {
  const other = new Sandbox();
  try {
    await other.initRepo();
    await other.enterTmux();
    await scene(other, { sessions: 500 * scale });
    await scene(box, { sessions: 2 });
    box.settings('[queue]\nmax_running = 0\n');
    await fill(box, 500 * scale);
    await sleep(2000);
    const pairs = Array.from({ length: RUNS * 2 }, () =>
      [box, other].map((each) => timeOf(each, 'ad', ['ls'])),
    );
    const [queued, sessions] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    return { value: queued / sessions, note: `${queued.toFixed(0)} / ${sessions.toFixed(0)} ms` };
  } finally {
    await other.dispose();
  }
}

export const queueBenchmarks = [
  { rows: [['A place frees, until the next agent runs, in seconds, with 500 queued', 2]], run: nextStart },
  { rows: [['`ad ls`, 500 queued tasks, over 500 sessions', 1]], run: listing },
];
