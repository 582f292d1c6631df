import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { shipped } from '../host/installation.ts';
import type { Outlook } from '../tasks/outlook/outlook.ts';

const SHORTEST_REST_MS = 3000;
/** Resting this many times as long as a look took keeps a large repository from hogging the machine. */
const REST_PER_WORK = 5;

/** By the task's directory. */
export type Outlooks = Map<string, Outlook>;

/** Keeps asking `ad ls --git`, in a process that neither slows the keys nor holds the picker open. */
export function followOutlooks(onChange: (outlooks: Outlooks) => void): void {
  const started = Date.now();
  const child = spawn(process.execPath, [shipped('bin', 'ad.cjs'), 'ls', '--git', '--json'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    output += text;
  });
  // 'close' follows an error, and the next look may do better.
  child.on('error', () => {});
  child.on('close', (code) => {
    const rows: (Outlook & { directory: string })[] = code === 0 ? JSON.parse(output) : [];
    onChange(new Map(rows.filter((row) => row.conflicts).map((row) => [row.directory, row])));
    const rest = Math.max(SHORTEST_REST_MS, (Date.now() - started) * REST_PER_WORK);
    setTimeout(followOutlooks, rest, onChange).unref();
  });
  child.unref();
  (child.stdout as Socket).unref();
}
