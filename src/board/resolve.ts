import { Failure, Misuse } from '../errors.ts';
import { currentDirectory } from '../host/caller.ts';
import { isWithin, realPath } from '../host/files.ts';
import type { Session } from '../sessions/record.ts';
import { slugOf } from '../tasks/names.ts';
import type { Task } from '../tasks/record.ts';
import { likeliest } from '../text/nearest.ts';
import { shellWord } from '../text/shell.ts';
import type { Board } from './load.ts';
import { buildRows, type Row } from './rows.ts';
import { wordFor } from './styles.ts';

/** The row that a reference means: a task's name, `repo/name`, a branch, or a session's id or its start. */
export function resolveRow(board: Board, ref: string): Row {
  const rows = buildRows(board.tasks, board.sessions, { all: true, queue: board.queue });
  const ofSessions = (test: (session: Session) => boolean) =>
    board.sessions.filter(test).flatMap((session) => {
      const task = board.tasks.filter(({ id }) => id === session.task_id);
      return buildRows(task, [session], { all: true }).map((row) => ({ ...row, isOneSession: true }));
    });
  const ways = [
    () => rows.filter(({ task }) => task?.name === ref),
    () => rows.filter(({ task }) => task && `${task.repository.name}/${task.name}` === ref),
    () =>
      rows.filter(
        ({ task }) =>
          task &&
          [task.name, `${task.repository.name}/${task.name}`].some(
            (name) => ref === `${name}@${task.host ?? 'local'}`,
          ),
      ),
    () => rows.filter(({ task }) => task?.branch === ref || task?.id === ref),
    () => ofSessions(({ session_id }) => session_id === ref),
    // The id that a launch was announced under, before its agent told its own.
    () => ofSessions((each) => each.launch_id === ref && each.ended !== 'replaced' && !each.out_of_sight),
    () => rows.filter(({ task, name, session }) => !task && name === ref && !session?.ended),
    () =>
      ofSessions(({ name }) => name === ref || name === slugOf(ref))
        .sort((a, b) => (a.since < b.since ? 1 : -1))
        .slice(0, 1),
    () => rows.filter(({ task, name }) => !task && name === ref),
    () => rows.filter(({ task }) => task?.name === slugOf(ref)),
    () => ofSessions(({ session_id }) => ref !== '' && session_id.startsWith(ref)),
  ];
  for (const way of ways) {
    const [row, ...others] = way();
    if (row && others.length === 0) return row;
    if (row) {
      throw new Failure(`"${ref}" could mean several things:`, {
        code: 'ambiguous',
        details: [row, ...others].map(describe),
        hint: 'Name one of them in full, or by the start of its id.',
      });
    }
  }
  const near = likeliest(
    ref,
    rows.flatMap(({ label, task, session }) => (task || !session?.ended ? label : [])),
  );
  throw new Failure(`There is no task or session called "${ref}".`, {
    code: 'not_found',
    hint: near ? `Did you mean: ${shellWord(near)}` : 'See what there is with: ad ls',
  });
}

function describe({ task, session, name, state }: Row): string {
  const label = task ? `${task.repository.name}/${task.name}` : name;
  const parts = [
    label,
    session?.session_id,
    session?.agent,
    wordFor(state),
    task?.directory ?? session?.directory,
  ];
  return parts.filter(Boolean).join('  ');
}

/** The row of the task whose worktree holds the current directory. */
export function rowHere({ rows }: Board): Row | undefined {
  const here = realPath(currentDirectory());
  return rows.find(({ task, wait }) => task && !wait && isWithin(here, task.directory));
}

export function requireStarted(row: Row): Row {
  if (!row.wait) return row;
  throw new Failure(`${row.label} is queued, and has not started: ${row.wait.reason}.`, {
    code: 'queued',
    hint: `To start it now: ad open ${shellWord(row.label)}`,
  });
}

export function requireTask(row: Row): Task {
  const { task, name } = requireStarted(row);
  if (task) return task;
  throw new Misuse(`"${name}" is a session that has no task.`, {
    hint: 'See the tasks with: ad ls\nThose that have landed or been removed: ad undo --list',
  });
}
