import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { inNodeStarts, observedTerminal, statOf, timeOf } from './measure.ts';
import { hookCall, scene } from './scene.ts';

async function statusLine(box, scale) {
  const agent = await scene(box, { sessions: 20 * scale });
  const terminal = observedTerminal(box, `TMUX= tmux -S ${box.socket} attach`, 240);
  await sleep(1000);
  // A child of tmux that has run leaves its page faults on tmux's account.
  const childFaults = () => statOf(box.env.TMUX.split(',')[1]).childFaults;
  const before = childFaults();
  const latency = await inNodeStarts(box, (run) => {
    const command = `mark${run}x`;
    const [args, { input, env }] = hookCall(agent, 'PermissionRequest', { tool_input: { command } });
    return terminal.timeUntil(command, () => spawn('/bin/sh', args, { env }).stdin.end(input));
  });
  return [latency, childFaults() === before ? { value: 0 } : { value: 1, note: 'or more' }];
}

async function listAndPick(box, scale) {
  await scene(box, { sessions: 200 * scale });
  const listing = await inNodeStarts(box, () => timeOf(box, 'ad', ['ls']));
  const terminal = observedTerminal(box, 'while echo ready && read -r _; do ad pick --inline; done');
  await sleep(300);
  const firstFrame = await inNodeStarts(box, async () => {
    const ms = await terminal.timeUntil('waiting for you', () => terminal.press('Enter'));
    await terminal.timeUntil('ready', () => terminal.press('q'));
    return ms;
  });
  await terminal.timeUntil('waiting for you', () => terminal.press('Enter'));
  // Only the selected row is drawn in reverse video.
  const key = await inNodeStarts(box, () => terminal.timeUntil('[7m', () => terminal.press('j')));
  return [listing, firstFrame, key];
}

export const boardBenchmarks = [
  {
    rows: [
      ['Hook fired to status line changed', 1],
      ['Processes that the status line starts', 0],
    ],
    run: statusLine,
  },
  {
    rows: [
      ['`ad ls`, 200 sessions', 3.5, 8],
      ["The picker's first frame, 200 sessions", 3.5, 8],
      ['A key in the picker, until it is drawn', 1],
    ],
    run: listAndPick,
  },
];
