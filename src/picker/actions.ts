import type { Row } from '../board/rows.ts';
import { dialogId, isAlive, type Session } from '../sessions/record.ts';
import { isSetupFailure } from '../sessions/setup-failure.ts';

/** An `ad` command line. Running the command itself keeps a key and its command from ever differing. */
export interface Action {
  args: string[];
  /** What to say meanwhile. */
  doing: string;
  /** A question to answer with `y` first. */
  confirm?: string;
  /** Text to ask for first, which becomes the last argument. */
  ask?: { label: string; optional?: boolean };
  /** It may prompt or take long, so it gets the terminal. */
  foreground?: boolean;
  directory?: string;
}

/** What names a row's agent to a command. A failed set-up only speaks for its task, whose agent is meant. */
export function agentRef(session: Session): string {
  return (isSetupFailure(session) && session.task_id) || session.session_id;
}

/** The action of a key on a row, why it has none there, or nothing for a key that is no action. */
export function actionFor(key: string, row: Row | undefined): Action | string | undefined {
  if (key === 'n') {
    return {
      args: ['new', '--detach'],
      doing: 'New task',
      foreground: true,
      directory: row?.task?.repository.root,
    };
  }
  if (key === 'u')
    return { args: ['undo'], doing: 'Restoring', confirm: 'Bring back the task that was removed last?' };
  if (!row) return undefined;
  if (/^[pmd]$/.test(key)) return onTask(key, row);
  if (key === 'R') {
    const { session, label } = row;
    if (session && isAlive(session) && !isSetupFailure(session)) return `${label} has not ended.`;
    return {
      args: ['resume', '--detach', session ? agentRef(session) : row.key],
      doing: `Resuming ${label}`,
    };
  }
  return /^[axrs1-9]$/.test(key) ? onSession(key, row) : undefined;
}

function onTask(key: string, { task, label }: Row): Action | string {
  if (!task) return `${label} is no task.`;
  const { id, base, branch } = task;
  if (key === 'm')
    return {
      args: ['merge', id],
      doing: `Merging ${label}`,
      confirm: `Merge ${label} into ${base}?`,
      foreground: true,
    };
  if (key === 'd')
    return { args: ['rm', id], doing: `Removing ${label}`, confirm: `Remove ${label}?`, foreground: true };
  return {
    args: ['pr', id],
    doing: `Pushing ${label}`,
    confirm: `Push ${branch} for a pull request?`,
    foreground: true,
  };
}

function onSession(key: string, { session, label }: Row): Action | string {
  if (!session || !isAlive(session)) return `${label} has no live session. R resumes it.`;
  const id = agentRef(session);
  const { state } = session;
  if (key === 's')
    return { args: ['stop', id], doing: `Stopping ${label}`, confirm: `Stop the agent of ${label}?` };

  // The command refuses if this is no longer the dialog that is open.
  const dialog = dialogId(session);
  const target = [...(dialog ? [`--dialog=${dialog}`] : []), '--', id];
  const send = { args: ['send', ...target], doing: `Sending to ${label}` };
  if (key === 'r') {
    return dialog && state !== 'question'
      ? 'A dialog is open: a approves it, x rejects it.'
      : { ...send, ask: { label: `To ${label}` } };
  }
  if (key === 'a' || key === 'x') {
    if (!dialog) return `${label} has no dialog open.`;
    if (key === 'a') return { args: ['approve', ...target], doing: `Approving ${label}` };
    return {
      args: ['reject', ...target],
      doing: `Rejecting ${label}`,
      ask: { label: `Reject ${label}; why (optional)`, optional: true },
    };
  }
  return state === 'question' ? { ...send, args: [...send.args, key] } : `${label} has asked no question.`;
}
