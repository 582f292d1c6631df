import { landWaiting } from '../../app/auto/merge.ts';
import { tendPullRequest } from '../../app/auto/pull-request.ts';
import { type Context, recoverIfNeeded } from '../../app/context.ts';
import { continueAfterLimit } from '../../app/queue/limit.ts';
import { runQueue } from '../../app/queue/run.ts';
import { followParent } from '../../app/restack.ts';
import { testAfterTurn } from '../../app/test.ts';
import { Cancelled, describeError, hasCode } from '../../errors.ts';
import { caller, untilInterrupted } from '../../host/caller.ts';
import { fetchBranch } from '../../tasks/hosts/branch.ts';
import { notesOnly } from '../../tasks/progress.ts';
import { isRemote, loadTasks } from '../../tasks/record.ts';
import { type JobKind, TOO_EARLY } from '../../watcher/jobs.ts';
import { log } from '../../watcher/log.ts';

const JOBS: Record<JobKind, (context: Context, subject: string) => Promise<void>> = {
  merge: (context, commonDir) => landWaiting(context, { commonDir }),
  pr: (context, id) => tendPullRequest(context, { id }),
  fetch: async (_, id) => {
    for (const task of loadTasks(() => {}).filter(isRemote)) if (task.id === id) await fetchBranch(task);
  },
  queue: (context) => runQueue(context, {}),
  continue: (context, ref) => continueAfterLimit(context, { ref }),
  restack: (context, ref) => followParent(context, { ref }),
  test: (context, ref) => testAfterTurn(context, { ref }),
};

/** `ad job <kind> <subject>`: work that the watcher has found due, and that would take too long for its own loop. */
export function job([kind, subject = '']: string[]): Promise<void> {
  return untilInterrupted(async () => {
    const context = { ...caller(), progress: notesOnly(() => {}, log) };
    try {
      await recoverIfNeeded(context);
      await JOBS[kind as JobKind](context, subject);
    } catch (error) {
      const isEarly = hasCode(error, 'busy', 'host_unreachable');
      if (!isEarly && !(error instanceof Cancelled))
        log(`Could not ${kind} in the background: ${describeError(error)}`);
      process.exitCode = isEarly ? TOO_EARLY : 1;
    }
  });
}
