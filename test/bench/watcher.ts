import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram } from '../../src/host/programs.ts';
import { observedTerminal, statOf } from './measure.ts';
import { IDLE_SCREEN, scene } from './scene.ts';

const SECONDS = 60;
const TICKS_PER_SECOND = 100;
const CORRECTIONS = 12;

async function quiet(box, scale) {
  await scene(box, { sessions: 20 * scale });
  // The status line counts a wait's first minute in seconds.
  await sleep(60_000);
  const calls = countTmuxCalls(box);
  const before = statOf(box.watcherPid);
  await sleep(SECONDS * 1000);
  const after = statOf(box.watcherPid);
  const percent = (key) => (100 * (after[key] - before[key])) / TICKS_PER_SECOND / SECONDS;
  const kilobytes = Number(await box.must('ps', ['-o', 'rss=', '-p', String(box.watcherPid)]));
  return [
    { value: percent('ticks') + percent('childTicks'), note: `${percent('ticks').toFixed(2)} its own` },
    { value: kilobytes / 1000 },
    { value: calls() / SECONDS },
  ];
}

function countTmuxCalls(box) {
  const calls = box.write(join(box.root, 'calls'), '');
  rmSync(join(box.bin, 'tmux'));
  box.write(join(box.bin, 'tmux'), `#!/bin/sh\necho >>${calls}\nexec ${findProgram('tmux')} "$@"\n`);
  return () => box.read(calls).length;
}

/** Esc at a dialog: only the screen changes. It comes at any moment from just after the hook. */
async function correction(box, scale) {
  const agent = await scene(box, { sessions: 20 * scale });
  const tty = await box.tmux('display-message', '-p', '-t', agent.pane, '#{pane_tty}');
  const terminal = observedTerminal(box, `TMUX= tmux -S ${box.socket} attach`);
  await sleep(1000);
  const times = [];
  for (let run = 0; run < CORRECTIONS; run++) {
    writeFileSync(tty, '\x1b[2J\x1b[H');
    await terminal.timeUntil('blocked', () => agent.askFor('ls'));
    await sleep(run % 2 ? 2000 + run * 130 : run * 70);
    // With nothing blocked, the headline is a finished turn.
    times.push(await terminal.timeUntil('finished', () => writeFileSync(tty, IDLE_SCREEN)));
  }
  return { value: Math.max(...times) / 1000, note: `the worst of ${CORRECTIONS}` };
}

export const watcherBenchmarks = [
  { rows: [['Seconds until a state that no hook reports is corrected', 2]], run: correction },
  {
    rows: [
      ['The watcher with 20 quiet sessions: % of a core, with its tmux clients', 1],
      ['The watcher: MB', 70],
      ['The watcher: tmux calls a second', 1],
    ],
    run: quiet,
  },
];
