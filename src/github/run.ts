import { execa } from 'execa';
import { Failure } from '../errors.ts';
import { withoutRepositoryVariables } from '../git/run.ts';
import { caller, stopIfCancelled } from '../host/caller.ts';
import { findProgram } from '../host/programs.ts';

const PATIENCE_MS = 60_000;
/** gh's exit code when nobody is signed in. */
const SIGNED_OUT = 4;
/** What GitHub asks for when it names no time. */
const USUAL_WAIT_MS = 60_000;

export interface GhOptions {
  input?: string;
  timeout?: number;
}

export interface GhResult {
  ok: boolean;
  stdout: string;
  /** Why it failed. */
  complaint: string;
}

/** GitHub takes no more requests for now. */
export class RateLimited extends Failure {
  /** When to try again, in milliseconds since the epoch. */
  readonly retryAt: number;

  constructor(waitMs = USUAL_WAIT_MS) {
    const wait = Math.max(waitMs, 1000);
    super("GitHub's rate limit has been reached.", {
      code: 'rate_limited',
      fault: 'machine',
      hint: `Try again in ${Math.ceil(wait / 60_000)} min.`,
    });
    this.retryAt = Date.now() + wait;
  }
}

/** Runs gh without prompts. It throws only if gh is missing or signed out. */
export async function tryGh(
  cwd: string,
  args: string[],
  { input = '', timeout = PATIENCE_MS }: GhOptions = {},
): Promise<GhResult> {
  if (!findProgram('gh')) {
    throw new Failure('Pull requests need the GitHub CLI, and gh is not on PATH.', {
      code: 'missing_program',
      fault: 'machine',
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
  if (exitCode === 0) return { ok: true, stdout, complaint: '' };
  stopIfCancelled();
  if (exitCode === SIGNED_OUT) {
    throw new Failure('gh is not signed in to GitHub.', {
      code: 'signed_out',
      fault: 'machine',
      hint: 'Run: gh auth login',
    });
  }
  return { ok: false, stdout, complaint: stderr.trim() || originalMessage || 'It gave no answer in time.' };
}

/** GitHub refuses with 200, 403 or 429, so only the message tells a limit from any other refusal. */
export function isRateLimit(complaint: string): boolean {
  return /(API|secondary) rate limit|abuse detection|submitted too quickly|HTTP 429/i.test(complaint);
}

export function ghFailure(command: string, complaint: string): Failure {
  const isRejected = /HTTP 401/.test(complaint);
  return new Failure(`gh ${command} failed.`, {
    code: isRejected ? 'signed_out' : 'gh_failed',
    fault: 'machine',
    details: complaint.split('\n'),
    hint: isRejected
      ? 'Sign in again: gh auth login'
      : 'Mend that, then try again. To check the connection and the account, run: gh auth status',
  });
}
