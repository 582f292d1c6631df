import * as z from 'zod/mini';
import { type Board, loadBoard } from '../board/load.ts';
import { requireStarted, requireTask, resolveRow, rowHere } from '../board/resolve.ts';
import { primarySession, type Row, toRow } from '../board/rows.ts';
import { wordFor } from '../board/styles.ts';
import { loadProject, type Project } from '../config/load.ts';
import { Failure, Misuse } from '../errors.ts';
import { findCheckout, requireCheckout } from '../git/repository.ts';
import { currentDirectory, requireCurrentDirectory } from '../host/caller.ts';
import type { Session } from '../sessions/record.ts';
import { isRemote, loadTasks, type RemoteTask, type Task } from '../tasks/record.ts';
import { shellWord } from '../text/shell.ts';
import type { OpenedWindow } from '../tmux/windows.ts';
import type { Context } from './context.ts';

/** How every result names what it is about. `label` has the repository too, where the name alone is not enough. */
export const named = { name: z.string(), label: z.string(), repo: z.nullable(z.string()) };

export function namesOf({ name, label, task }: Row): { name: string; label: string; repo: string | null } {
  return { name, label, repo: task?.repository.name ?? null };
}

/** The row that was named, else that of the current directory, else the one that the user picks. */
export async function requireRow({ prompts }: Context, board: Board, ref: string | undefined): Promise<Row> {
  const row = ref === undefined ? rowHere(board) : resolveRow(board, ref);
  if (row) return row;
  if (prompts && board.rows.length > 0) {
    const choices = board.rows.map(({ key, label, state }) => ({ value: key, label, hint: wordFor(state) }));
    const key = await prompts.choose('Which one?', choices);
    const chosen = board.rows.find((each) => each.key === key);
    if (chosen) return chosen;
  }
  throw new Misuse("Name a task: this directory is in no task's worktree.", {
    hint: 'See the tasks with: ad ls',
  });
}

/** For what also works on a task that is queued. */
export async function findAnyRow(context: Context, ref: string | undefined): Promise<Row> {
  return requireRow(context, await loadBoard(context.progress.warn), ref);
}

/** The task that was named is on a host. A use case that can run there is sent there, and any other refuses with this. */
export class OnHost extends Failure {
  constructor(
    readonly ref: string | undefined,
    readonly row: Row,
    readonly task: RemoteTask,
  ) {
    super(`${task.name} is on ${task.host}, and this works only for a task on this machine.`, {
      code: 'on_host',
      hint: `To bring it here: ad move ${task.name} local`,
    });
  }
}

export function requireHere(row: Row, ref: string | undefined): Row {
  if (isRemote(requireStarted(row).task)) throw new OnHost(ref, row, row.task as RemoteTask);
  return row;
}

export async function findTask(context: Context, ref: string | undefined): Promise<Task> {
  return requireTask(requireHere(await findAnyRow(context, ref), ref));
}

/** For what sees to a task on a host by itself. */
export async function findTaskAnywhere(context: Context, ref: string | undefined): Promise<Task> {
  return requireTask(await findAnyRow(context, ref));
}

/** Those named, each once; with no name, that of the current directory. */
export async function tasksNamed(context: Context, board: Board, refs: string[]): Promise<Task[]> {
  const tasks = new Set<Task>();
  for (const ref of refs.length > 0 ? refs : [undefined])
    tasks.add(requireTask(await requireRow(context, board, ref)));
  return [...tasks];
}

/** A reference to each that is named, once, which holds whatever becomes of the others. */
export async function keysOf({ progress }: Context, refs: string[]): Promise<string[]> {
  const board = await loadBoard(progress.warn);
  const rows = refs.map((ref) => resolveRow(board, ref));
  return [
    ...new Set(rows.map(({ key, session, isOneSession }) => (isOneSession && session?.session_id) || key)),
  ];
}

/** Fills in the `<name>` of a failure's hint, which whoever wrote it had no way to know. */
export async function about<T>(row: Pick<Row, 'label'>, work: Promise<T>): Promise<T> {
  return work.catch((error) => {
    if (!(error instanceof Failure) || !error.hint?.includes('<name>')) throw error;
    throw new Failure(error.message, {
      ...error,
      hint: error.hint.replaceAll('<name>', () => shellWord(row.label)),
    });
  });
}

/** Those of the current repository; outside one, all. */
export async function tasksHere({ tasks }: Board): Promise<Task[]> {
  const here = (await findCheckout(currentDirectory()))?.repository.commonDir;
  return tasks.filter(({ repository }) => !here || repository.commonDir === here);
}

/** A task's name means its agent. A session that is named by its id or its own name is meant itself. */
export function withMeantSession(row: Row, { sessions }: Board): Row {
  if (!row.task || row.wait || row.isOneSession) return row;
  return { ...toRow(row.task, primarySession(row.task, sessions)), label: row.label };
}

/** The row that a reference means, on a fresh look at the evidence. */
export async function findRow(context: Context, ref: string | undefined): Promise<Row> {
  return requireHere(await findRowAnywhere(context, ref), ref);
}

export async function findRowAnywhere(context: Context, ref: string | undefined): Promise<Row> {
  const board = await loadBoard(context.progress.warn, { inspect: true });
  return withMeantSession(requireStarted(await requireRow(context, board, ref)), board);
}

export async function findSession(
  context: Context,
  ref: string | undefined,
): Promise<Row & { session: Session }> {
  const row = await findRow(context, ref);
  if (row.session) return { ...row, session: row.session };
  throw new Failure(`${row.label} has no session.`, {
    hint: `Start one with: ad restart ${shellWord(row.label)}`,
  });
}

/** The repository of the current directory, and the top of the worktree that holds it. */
export async function findProject({
  progress,
}: Context): Promise<{ project: Project; worktree: string | undefined }> {
  const { repository, directory } = await requireCheckout(requireCurrentDirectory());
  const task = loadTasks(() => {}).find((each) => each.directory === directory);
  return { project: await loadProject(repository, progress.warn, task?.base), worktree: directory };
}

/** Where a result says that something was started. */
export const opened = { socket: z.string(), pane: z.string(), started_server: z.boolean() };

export function describeWindow({
  socket,
  pane,
  startedServer,
}: OpenedWindow): z.infer<z.ZodMiniObject<typeof opened>> {
  return { socket, pane, started_server: startedServer };
}
