import { spawn, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const RUNS = Number(process.env.RUNS ?? 21);
const WARM_UP = 3;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** bash holds the stopwatch, because forking this large process takes longer than a hook does. */
const STOPWATCH = 'start=$EPOCHREALTIME; "$@" >/dev/null || exit; echo $start $EPOCHREALTIME';

/** Milliseconds that a program takes, which must succeed. */
export function timeOf(box, program, args, { env, ...options } = {}) {
  const { status, stdout, stderr } = spawnSync(
    'bash',
    ['--norc', '-c', STOPWATCH, 'bash', program, ...args],
    {
      cwd: box.repo,
      env: { ...box.env, ...env },
      encoding: 'utf8',
      ...options,
    },
  );
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${stderr}`);
  const [start, end] = stdout.split(' ').map(Number);
  return (end - start) * 1000;
}

/** The median of a measurement over the median of `node -e 0`, the two taken in turns. */
export async function inNodeStarts(box, measure) {
  const [own, baseline] = [[], []];
  for (let run = 0; run < WARM_UP + RUNS; run++) {
    // Lets the watcher finish with the run before.
    await sleep(40);
    baseline.push(timeOf(box, process.execPath, ['-e', '0']));
    own.push(await measure(run));
  }
  const [ms, nodeMs] = [median(own.slice(WARM_UP)), median(baseline.slice(WARM_UP))];
  return { value: ms / nodeMs, note: `${ms.toFixed(0)} / ${nodeMs.toFixed(0)} ms` };
}

/** A process's accounts, and those of the children that it has waited for. Linux only. */
export function statOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number);
  return { childFaults: fields[8], ticks: fields[11] + fields[12], childTicks: fields[13] + fields[14] };
}

/** A terminal that runs a shell line, and tells the moment that some text is drawn on it. */
export function observedTerminal(box, line, columns = 140) {
  const socket = join(box.root, `observed-${box.otherSockets.length}`);
  box.otherSockets.push(socket);
  const args = [
    '-u',
    '-S',
    socket,
    '-C',
    'new-session',
    '-x',
    String(columns),
    '-y',
    '40',
    '/bin/sh',
    '-c',
    line,
  ];
  const client = spawn('tmux', args, {
    env: { ...box.env, TMUX: undefined },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  let listener = () => {};
  client.stdout.setEncoding('utf8').on('data', (text) => listener(text));
  return {
    press: (key) => client.stdin.write(`send-keys ${key}\n`),
    /** Milliseconds from the start of `act` until the text appears. */
    timeUntil(text, act) {
      return new Promise((resolve, reject) => {
        const start = performance.now();
        const timer = setTimeout(() => reject(new Error(`"${text}" never appeared`)), 20_000);
        listener = (output) => {
          if (!output.includes(text)) return;
          clearTimeout(timer);
          resolve(performance.now() - start);
        };
        act();
      });
    },
  };
}
