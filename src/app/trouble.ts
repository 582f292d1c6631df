import * as z from 'zod/mini';
import { latestRunsOf } from '../checks/records.ts';
import { Failure } from '../errors.ts';
import { readText } from '../host/files.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import { isAlive } from '../sessions/record.ts';
import { sessionsNow } from '../tasks/busy.ts';
import { loadMergeStatuses } from '../tasks/merge-status/merge-status.ts';
import type { Task } from '../tasks/record.ts';
import { failureExcerpt } from '../text/excerpt.ts';
import { abridge } from '../text/plain.ts';
import { startAuto } from './auto/request.ts';
import { type Context, refSchema, useCase } from './context.ts';
import { complaintOf, handBack, requireNotHalfDone } from './hand-back.ts';
import { findRowAnywhere, findTaskAnywhere } from './refs.ts';
import { resume } from './resume.ts';

/** The task's last run of the tests, if that failed, told as it was then. */
export function failedTests(task: Task): Failure | undefined {
  const run = latestRunsOf([task]).get(task.id);
  if (!run || run.passed) return undefined;
  const output = run.log && readText(run.log);
  return new Failure(
    `The tests failed${run.place === 'clean' ? ' in a clean checkout' : ''}: ${run.command}`,
    {
      code: 'test',
      fault: 'task',
      details: output ? [...failureExcerpt(output), `The whole output: ${run.log}`] : [],
    },
  );
}

async function troubleOf({ progress }: Context, task: Task): Promise<Failure | undefined> {
  const status = (await loadMergeStatuses([task], await sessionsNow(), progress.warn)).get(task.id);
  const conflict = status?.conflicts.find((each) => each.with === task.base);
  if (conflict)
    return new Failure(`It conflicts with ${task.base} in:`, {
      details: abridge(conflict.files),
      hint: `Rebase onto ${task.base} in your worktree, and settle the conflicts.`,
    });
  if (status?.tests === 'failed') return failedTests(task);
  const reason = task.auto?.step === 'stopped' && task.auto.reason;
  return reason ? new Failure(reason) : undefined;
}

/** Tells a task's agent what is known to keep its work from landing. A landing that had stopped goes on. */
export const handBackTrouble = useCase(
  { input: z.object({ ref: refSchema }), result: z.object({ name: z.string(), reason: z.string() }) },
  async (context, { ref }) => {
    const task = await findTaskAnywhere(context, ref);
    const { session } = await findRowAnywhere(context, task.id);
    if (!session || adapterOf(session)?.plain)
      throw new Failure(`${task.name} has no agent to mend anything.`);
    const trouble = await troubleOf(context, task);
    if (!trouble) throw new Failure(`Nothing is known to be wrong with ${task.name}.`);
    await requireNotHalfDone(task);
    const complaint = await complaintOf(task, trouble);
    if (!isAlive(session)) await resume(context, { ref: task.id });
    await handBack(context, task, complaint);
    if (task.auto?.step === 'stopped') await startAuto([task], task.auto.via, task.auto.options);
    return { name: task.name, reason: complaint.reason };
  },
);
