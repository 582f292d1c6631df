import { judgeGitHook } from '../../gates/git-hooks/judge.ts';
import { untilInterrupted } from '../../host/caller.ts';
import { warn } from '../output.ts';

/** `ad gate <hook> [its arguments]`, called by git. */
export function gate([hook = '', ...args]: string[]): Promise<void> {
  return untilInterrupted(() => judgeGitHook(hook, args, warn));
}
