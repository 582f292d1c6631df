import type { Row } from '../board/rows.ts';
import { dialogId, isAlive, type Session } from '../sessions/record.ts';
import { isSetupFailure } from '../sessions/setup-failure.ts';

export type Verb = 'approve' | 'reject' | 'send' | 'stop' | 'resume' | 'new' | 'merge' | 'pr' | 'rm' | 'undo';

/** What a key asks for. */
export interface Action {
  verb: Verb;
  input: { ref?: string; dialog?: string; text?: string };
  /** What to say meanwhile. */
  doing: string;
  /** A question to answer with `y` first. */
  confirm?: string;
  /** Text to ask for first, which goes into the input. */
  ask?: { label: string; optional?: boolean };
  /** It may prompt, take long or print an agent's unsent draft, so it gets the terminal. */
  foreground?: boolean;
  directory?: string;
}

/** What names a row's agent to a use case. A failed set-up only speaks for its task, whose agent is meant. */
export function agentRef(session: Session): string {
  return (isSetupFailure(session) && session.task_id) || session.session_id;
}

/** The action of a key on a row, why it has none there, or nothing for a key that is no action. */
export function actionFor(key: string, row: Row | undefined): Action | string | undefined {
  if (key === 'n') {
    return {
      verb: 'new',
      input: {},
      doing: 'New task',
      foreground: true,
      directory: row?.task?.repository.root,
    };
  }
  if (key === 'u')
    return {
      verb: 'undo',
      input: {},
      doing: 'Restoring',
      confirm: 'Bring back the task that was removed last?',
    };
  if (!row) return undefined;
  if (/^[pmd]$/.test(key)) return onTask(key, row);
  if (key === 'R') {
    const { session, label } = row;
    if (session && isAlive(session) && !isSetupFailure(session)) return `${label} has not ended.`;
    return {
      verb: 'resume',
      input: { ref: session ? agentRef(session) : row.key },
      doing: `Resuming ${label}`,
    };
  }
  return /^[axrs1-9]$/.test(key) ? onSession(key, row) : undefined;
}

function onTask(key: string, { task, label }: Row): Action | string {
  if (!task) return `${label} is no task.`;
  const common = { input: { ref: task.id }, foreground: true };
  if (key === 'm')
    return {
      ...common,
      verb: 'merge',
      doing: `Merging ${label}`,
      confirm: `Merge ${label} into ${task.base}?`,
    };
  if (key === 'd') return { ...common, verb: 'rm', doing: `Removing ${label}`, confirm: `Remove ${label}?` };
  return {
    ...common,
    verb: 'pr',
    doing: `Pushing ${label}`,
    confirm: `Push ${task.branch} for a pull request?`,
  };
}

function onSession(key: string, { session, label }: Row): Action | string {
  if (!session || !isAlive(session)) return `${label} has no live session. R resumes it.`;
  const { state } = session;
  // The use case refuses if this is no longer the dialog that is open.
  const dialog = dialogId(session) ?? undefined;
  const input = { ref: agentRef(session), dialog };
  if (key === 's') {
    const confirm = `Stop the agent of ${label}?`;
    return { verb: 'stop', input, doing: `Stopping ${label}`, confirm, foreground: true };
  }
  const send = { verb: 'send', input, doing: `Sending to ${label}` } as const;
  if (key === 'r') {
    return dialog && state !== 'question'
      ? 'A dialog is open: a approves it, x rejects it.'
      : { ...send, ask: { label: `To ${label}` } };
  }
  if (key === 'a' || key === 'x') {
    if (!dialog) return `${label} has no dialog open.`;
    if (key === 'a') return { verb: 'approve', input, doing: `Approving ${label}` };
    const ask = { label: `Reject ${label}; why (optional)`, optional: true };
    return { verb: 'reject', input, doing: `Rejecting ${label}`, ask };
  }
  return state === 'question'
    ? { ...send, input: { ...input, text: key } }
    : `${label} has asked no question.`;
}
