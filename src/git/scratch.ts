import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { INTERRUPTS } from '../host/caller.ts';
import type { Repository } from './repository.ts';

/** An object store that can read the repository's, and takes all that git would write there. */
export interface Scratch {
  folder: string;
  env: NodeJS.ProcessEnv;
}

/** Uncommitted files may be secrets, so their copies last only as long as the work. */
export async function withScratch<T>(
  { commonDir }: Repository,
  work: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'ad-scratch-'));
  const objects = join(folder, 'objects');
  const erase = () => {
    for (const signal of INTERRUPTS) process.off(signal, eraseAndDie);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  const eraseAndDie = (signal: NodeJS.Signals) => {
    erase();
    process.kill(process.pid, signal);
  };
  for (const signal of INTERRUPTS) process.on(signal, eraseAndDie);
  try {
    mkdirSync(join(objects, 'info'), { recursive: true });
    writeFileSync(join(objects, 'info/alternates'), `${join(commonDir, 'objects')}\n`);
    return await work({ folder, env: { GIT_OBJECT_DIRECTORY: objects } });
  } finally {
    erase();
  }
}
