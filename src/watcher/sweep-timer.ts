import { spawn } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { shipped } from '../host/installation.ts';
import { statePath } from '../store/paths.ts';
import { DAY_MS } from '../text/age.ts';

/** Its time is that of the last sweep. */
const sweptFile = (): string => statePath('watcher.swept');
const LOOK_EVERY_MS = 3_600_000;

let looked = Number.NEGATIVE_INFINITY;

/** Once a day, in a process of its own, since it may read transcripts. */
export function sweepWhenDue(): void {
  if (performance.now() - looked < LOOK_EVERY_MS) return;
  looked = performance.now();
  const last = statSync(sweptFile(), { throwIfNoEntry: false })?.mtimeMs;
  if (last !== undefined && Math.abs(Date.now() - last) < DAY_MS) return;
  writeFileSync(sweptFile(), '', { mode: 0o600 });
  if (last === undefined) return;
  spawn(process.execPath, [shipped('bin', 'ad.cjs'), 'sweep'], { stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}
