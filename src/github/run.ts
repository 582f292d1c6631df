import { execa } from 'execa';
import { Failure } from '../errors.ts';
import { withoutRepositoryVariables } from '../git/run.ts';
import { caller, stopIfCancelled } from '../host/caller.ts';
import { findProgram } from '../host/programs.ts';

const PATIENCE_MS = 60_000;
/** gh's exit code when nobody is signed in. */
const SIGNED_OUT = 4;

/** Runs gh without prompts, and returns what it printed. A failure names its cause and what mends it. */
export async function gh(
  cwd: string,
  args: string[],
  { input = '', timeout = PATIENCE_MS }: { input?: string; timeout?: number } = {},
): Promise<string> {
  if (!findProgram('gh')) {
    throw new Failure('Pull requests need the GitHub CLI, and gh is not on PATH.', {
      hint: 'Install it from https://cli.github.com, then run: gh auth login',
    });
  }
  const env = {
    ...withoutRepositoryVariables(caller().env),
    GH_PROMPT_DISABLED: '1',
    GH_NO_UPDATE_NOTIFIER: '1',
    // Any of these would colour the JSON.
    GH_FORCE_TTY: undefined,
    CLICOLOR_FORCE: undefined,
  };
  const options = {
    cwd,
    env,
    extendEnv: false,
    input,
    timeout,
    cancelSignal: caller().signal,
    reject: false,
  };
  const { exitCode, stdout, stderr, originalMessage } = await execa('gh', args, options);
  if (exitCode === 0) return stdout.trim();
  stopIfCancelled();
  if (exitCode === SIGNED_OUT)
    throw new Failure('gh is not signed in to GitHub.', { hint: 'Run: gh auth login' });
  throw new Failure(`gh ${args.slice(0, 2).join(' ')} failed.`, {
    details: (stderr.trim() || originalMessage || 'It gave no answer in time.').split('\n'),
    hint: /HTTP 401/.test(stderr)
      ? 'Sign in again: gh auth login'
      : 'Mend that, then try again. To check the connection and the account, run: gh auth status',
  });
}
