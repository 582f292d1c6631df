import { existsSync } from 'node:fs';
import { headsRef, resolveCommit } from '../../git/branches.ts';
import { orphanedEntries } from '../../store/orphans.ts';
import { notesOnly } from '../../tasks/progress.ts';
import { loadTasks, type Task } from '../../tasks/record.ts';
import { recover } from '../../tasks/recover.ts';
import { worktreeStateOf } from '../../tasks/worktree-state.ts';
import { count } from '../../text/plain.ts';
import { shellLine } from '../../text/shell.ts';
import { about, broken, type Finding, fine, warning } from '../finding.ts';
import { labelOf, quietly } from '../known.ts';

export async function checkTasks(): Promise<Finding | Finding[]> {
  const tasks = loadTasks(quietly);
  const findings = checkJournal();
  for (const task of tasks) findings.push(await about(labelOf(task), () => checkTask(task)));
  const faults = findings.filter(({ status }) => status !== 'fine');
  if (faults.length > 0) return faults;
  return fine(
    tasks.length > 0
      ? `${count(tasks.length, 'task')}, each with its worktree, branch and base`
      : 'there are none',
  );
}

function checkJournal(): Finding[] {
  const cutOff = orphanedEntries().length;
  if (cutOff === 0) return [];
  const run = async () => {
    const faults: string[] = [];
    await recover(notesOnly(quietly, (message) => faults.push(message)));
    if (faults.length > 0) throw new Error(faults.join(' '));
  };
  const repair = { did: 'finished, or took back, what was cut off', run };
  return [broken(`${count(cutOff, 'command')} cut off halfway`, { repair })];
}

/** Nothing here is repaired: only the user knows whether what is gone was meant to go. */
async function checkTask(task: Task): Promise<Finding> {
  const { repository, directory, branch, base } = task;
  const inRepository = (...args: string[]) => shellLine(['git', '-C', repository.root, ...args]);
  const removal = { mend: shellLine(['ad', 'rm', labelOf(task)]) };
  if (!existsSync(repository.commonDir)) return broken(`its repository ${repository.root} is gone`, removal);
  if (task.host)
    return task.on_host?.is_missing
      ? broken(`${task.host} does not have it`, removal)
      : fine(`on ${task.host}`);
  const { present, tip, head } = await worktreeStateOf(task);
  if (!present && existsSync(directory))
    return broken(`git no longer has ${directory} as a worktree`, {
      mend: inRepository('worktree', 'repair', directory),
    });
  if (!present && !tip) return broken('its worktree and its branch are gone', removal);
  if (!present)
    return broken(
      `its worktree is gone. Drop the task with "${removal.mend}", or check its branch out again.`,
      {
        mend: inRepository('worktree', 'add', '--force', directory, branch),
      },
    );
  if (!tip)
    return broken(`its branch ${branch} is gone`, {
      mend: `${inRepository('branch', branch)} ${head ?? '<commit>'}`,
    });
  if (!(await resolveCommit(repository.commonDir, headsRef(base))))
    return warning(`its base ${base} is gone, so it has nowhere to land`);
  return fine('whole');
}
