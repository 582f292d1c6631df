import * as z from 'zod/mini';
import { Failure } from '../errors.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import { submit } from '../sessions/control/control.ts';
import { loadSessions } from '../sessions/current.ts';
import { isAlive, isBusy, isInTurn, type Session } from '../sessions/record.ts';
import { isDialog } from '../sessions/states.ts';
import { dropNote, leaveNote, noteForAgent } from '../tasks/checkpoints/places.ts';
import { noteUnseenTurn, takeBeforeSending, withoutCheckpoint } from '../tasks/checkpoints/take.ts';
import { supply } from '../tasks/hosts/supply.ts';
import { isRemote, loadTasks, type Task } from '../tasks/record.ts';
import { oneLine } from '../text/plain.ts';
import { isCurrentPane } from '../tmux/here.ts';
import type { Context } from './context.ts';
import { callFor } from './hosts/call.ts';
import { about, findRow } from './refs.ts';

export async function sessionsOf({ id }: Task): Promise<Session[]> {
  const quiet = () => {};
  return (await loadSessions(loadTasks(quiet), quiet)).filter(({ task_id }) => task_id === id);
}

/** One line stays one line, since some agents take each for a prompt. */
function withNote(note: string, text: string): string {
  if (!note) return text;
  return text.includes('\n') ? `${note}\n${text}` : `${oneLine(note, 4000)} — ${text}`;
}

/** Submits a message, after a checkpoint, and with whatever its agent has yet to be told. */
export async function tell(
  { progress: { warn } }: Context,
  { task, session }: { task?: Task; session: Session },
  text: string,
  dialog?: string | null,
): Promise<Session> {
  if (!task || isBusy(session) || !isAlive(session)) return submit(session, text, dialog);
  await takeBeforeSending(task, session, await sessionsOf(task)).catch(withoutCheckpoint(warn));
  // A command must come first in its message, and a shell would run the note.
  const note = adapterOf(session)?.plain || /^\s*[/$!]/.test(text) ? '' : noteForAgent(task);
  if (note) dropNote(task);
  const sent = await submit(session, withNote(note, text), dialog).catch((error) => {
    if (note) leaveNote(task, note);
    throw error;
  });
  if (!isInTurn(sent) && sent.turns === session.turns)
    await noteUnseenTurn(task, sent).catch(withoutCheckpoint(warn));
  return sent;
}

/** For text that `ad` has written. Fails with the reason if the task's agent cannot be told. */
export async function tellAgentOf(context: Context, task: Task, text: string): Promise<void> {
  if (isRemote(task)) {
    // It may be told to rebase.
    await supply(task);
    await callFor(context, task, 'tell', { text }, z.unknown());
    return;
  }
  const row = await findRow(context, task.id);
  const { session } = row;
  // A shell would run the text as commands.
  if (!session || adapterOf(session)?.plain) throw new Failure('No agent is running in it.');
  if (!isAlive(session))
    throw new Failure('No agent is running in it.', {
      code: 'ended',
      hint: `Reopen it with: ad resume ${task.name}`,
    });
  if (isCurrentPane(session.tmux_server, session.tmux_pane_id))
    throw new Failure('Its agent is the one that ran this command.');
  if (isDialog(session.state))
    throw new Failure('Its agent has a dialog open, which the text would answer.', { code: 'dialog_open' });
  await about(row, tell(context, { task, session }, text, null));
}
