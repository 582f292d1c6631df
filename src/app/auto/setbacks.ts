import { DEFAULTS } from '../../config/defaults.ts';
import { loadProject } from '../../config/load.ts';
import { asFailure, Cancelled, type Failure } from '../../errors.ts';
import { headsRef, treeOf } from '../../git/branches.ts';
import { withScratch, workingTree } from '../../git/snapshot.ts';
import { readStatus } from '../../git/status.ts';
import { adapterOf } from '../../sessions/adapter-of.ts';
import { isAlive } from '../../sessions/record.ts';
import { digest } from '../../store/digest.ts';
import { keptEnvironment } from '../../tasks/environment.ts';
import type { AutoTask } from '../../tasks/landing/auto.ts';
import { updateAuto } from '../../tasks/landing/auto-steps.ts';
import { destinationOf } from '../../tasks/landing/stacks.ts';
import { worktreeStateOf } from '../../tasks/worktree-state.ts';
import { fromFirstFailure } from '../../text/excerpt.ts';
import { abridge, count, oneLine } from '../../text/plain.ts';
import type { Context } from '../context.ts';
import { type Complaint, complaintOf, handBack, reasonOf } from '../hand-back.ts';
import { findRowAnywhere } from '../refs.ts';
import { resume } from '../resume.ts';

// What an automatic landing does when it cannot go on: it waits, tells the agent, or calls the user.

/** These pass by themselves. */
const PASSING = [
  'busy',
  'locked',
  'not_found',
  'base_busy',
  'base_moved',
  'host_unreachable',
  'host_refused',
];
const RETRY_MS = 3000;
const AGAIN = 'When your turn ends, ad tries again by itself, so do not merge or push.';

/** The context of whoever asked for a landing. Without it nothing may be run, and the landing waits for `ad restore`. */
export async function contextOf(context: Context, task: AutoTask): Promise<Context | undefined> {
  const env = await keptEnvironment(task, 'landing');
  if (env) return { ...context, env };
  await updateAuto(task, { step: 'waiting', needs_restore: true });
  return undefined;
}

export async function stop(task: AutoTask, reason: string): Promise<void> {
  await updateAuto(task, { step: 'stopped', reason });
}

export async function postpone(task: AutoTask, reason: string | null, ms = RETRY_MS): Promise<void> {
  await updateAuto(task, { step: 'waiting', reason, not_before: Date.now() + ms });
}

/** Never leaves the landing due, so that nothing is tried without end. */
export async function settle(context: Context, task: AutoTask, error: unknown): Promise<void> {
  if (error instanceof Cancelled) throw error;
  const failure = asFailure(error);
  const { code, fault } = failure;
  if (PASSING.includes(code)) return postpone(task, code === 'base_busy' ? reasonOf(failure) : null);
  if (fault !== 'task' && code !== 'uncommitted') return stop(task, inFull(failure));
  try {
    const key = await keyOf(task, failure);
    if (task.auto.sent.includes(key))
      return await stop(task, `its agent has not mended this: ${inFull(failure)}`);
    await tellAgent(context, task, await complaintOf(task, failure), [key], inFull(failure));
  } catch (cause) {
    await stop(task, `${inFull(failure)}\nThat could not be handed back. ${inFull(asFailure(cause))}`);
  }
}

/** The user was not there to see it, so the reason has the cause and the way on. */
function inFull({ message, details, hint }: Failure): string {
  // The last line may be the path of the whole output.
  const shortened = [...abridge(fromFirstFailure(details.slice(0, -1)), 8), ...details.slice(-1)];
  return [message, ...shortened.map((line) => oneLine(line, 300)), hint].filter(Boolean).join('\n');
}

/** The same for the same failure on the same files. A message can be mended without changing any. */
async function keyOf(task: AutoTask, { code, message }: Failure): Promise<string> {
  const { repository, directory, branch } = task;
  const tree = (await worktreeStateOf(task)).present
    ? await withScratch(repository, async (scratch) =>
        workingTree(directory, { scratch, unstaged: (await readStatus(directory)).unstaged }),
      )
    : await treeOf(repository.commonDir, headsRef(branch));
  return digest(code, tree, code === 'commit_lint' ? message : '');
}

/** Counts as one attempt. `keys` are noted first, so that nothing is sent twice whatever is killed when. */
export async function tellAgent(
  context: Context,
  task: AutoTask,
  complaint: Complaint,
  keys: string[],
  forUser = complaint.reason,
): Promise<void> {
  const { reason, text } = complaint;
  const { attempts, sent } = task.auto;
  const { settings } = await loadProject(task.repository, context.progress.warn, destinationOf(task));
  if (attempts >= (settings.merge?.attempts ?? DEFAULTS['merge.attempts']))
    return stop(task, attempts > 0 ? `after ${count(attempts, 'hand-back')}: ${forUser}` : forUser);
  const { session } = await findRowAnywhere(context, task.id);
  if (!session || adapterOf(session)?.plain) return stop(task, `it has no agent to mend this: ${forUser}`);

  const handedBack = {
    step: 'handed_back' as const,
    reason,
    attempts: attempts + 1,
    sent: [...sent, ...keys],
  };
  if (!(await updateAuto(task, handedBack))) return;
  if (!isAlive(session)) {
    const asAgent = { ...context, env: (await keptEnvironment(task, 'agent')) ?? context.env };
    await resume(asAgent, { ref: task.id });
  }
  await handBack(context, task, { reason, text: `${text}\n${AGAIN}` });
  // An agent without hooks takes a moment to show that it is at work.
  await updateAuto(task, { not_before: Date.now() + RETRY_MS });
}
