import { spawnSync } from 'node:child_process';
import { caller } from '../host/caller.ts';
import { withoutRepositoryVariables } from './run.ts';
import type { Scratch } from './scratch.ts';

/** Hands the terminal to `git diff`, so that the user's pager, colours and diff tools apply. Returns its exit code. */
export function showDiff(cwd: string, args: string[], scratch: Scratch): number {
  const env = { ...withoutRepositoryVariables(caller().env), ...scratch.env };
  const { status, signal } = spawnSync('git', ['diff', ...args, '--'], { cwd, env, stdio: 'inherit' });
  // Leaving the pager early is no failure.
  return signal === 'SIGPIPE' || status === 141 ? 0 : (status ?? 1);
}
