import type { Control, OpenDialog, PaneHandle, Receipt } from '../../agents/control.ts';
import { leftToUser, unexpectedScreen } from '../../agents/refusals.ts';
import { Failure } from '../../errors.ts';
import { stopIfCancelled, uninterrupted } from '../../host/caller.ts';
import { digest } from '../../store/digest.ts';
import { withLock } from '../../store/lock.ts';
import { plain } from '../../text/plain.ts';
import { pasteText, pressKeys } from '../../tmux/keyboard.ts';
import { capturePane } from '../../tmux/panes.ts';
import { adapterOf } from '../adapter-of.ts';
import { post } from '../inbox/inbox.ts';
import { loadServers, paneOf } from '../panes.ts';
import { dialogId, isAlive, isBeforeFirstTurn, isBusy, isStarting, type Session } from '../record.ts';
import { isDialog } from '../states.ts';
import { follow, refresh } from './follow.ts';
import { openDialog, optionsOf } from './request.ts';

export function paneHandleFor(session: Session): PaneHandle {
  const { tmux_server: server, tmux_pane_id: id, launch } = session;
  const place = () => {
    if (server && id) return [server.socket, id] as const;
    throw new Failure('That session has no pane of its own to type into.', {
      hint: 'Use it where it runs. If it is gone, take it off the board: ad stop <name>',
    });
  };
  const gone = () => new Failure('Its pane has closed, or its tmux server does not answer.');
  return {
    session,
    program: launch?.lead.length ? undefined : launch?.program,
    args: launch?.args ?? [],
    env: launch?.env ?? {},
    async screen(options) {
      const screen = await capturePane(...place(), options);
      if (screen === undefined) throw gone();
      return screen;
    },
    async pane() {
      const pane = paneOf(session, await loadServers([place()[0]]));
      if (!pane) throw gone();
      return pane;
    },
    press: (...keys) => pressKeys(...place(), keys),
    paste: (text, ...keysAfter) => pasteText(...place(), text, keysAfter),
  };
}

const START_MS = 60_000;
/** How long an agent may take to show that it has heard us. */
const REACTION_MS = 10_000;
/** A command may be over before anyone looks, and then nothing ever shows. */
const COMMAND_MS = 4000;
const SHELL_COMMAND_MS = 1200;

type Action<T> = (session: Session, control: Control, handle: PaneHandle) => Promise<T>;

/** One command at a time acts on a session, and on a fresh look at it. */
function withControl<T>(given: Session, action: Action<T>): Promise<T> {
  return withLock(`session-${digest(given.launch_id ?? given.session_id)}`, async () => {
    const session = await refresh(given, { inspect: true });
    if (!isAlive(session))
      throw new Failure('That session has ended.', {
        code: 'ended',
        hint: 'Reopen it with: ad resume <name>',
      });
    if (session.out_of_sight)
      throw new Failure('Its agent is busy in another conversation than the one that was last prompted.', {
        code: 'busy',
        hint: 'Let that finish, or go back to it and see to it in its pane: ad open <name>',
      });
    const control = adapterOf(session)?.control;
    if (!control) throw new Failure(`ad does not know how to control ${session.agent ?? 'that program'}.`);
    stopIfCancelled();
    return uninterrupted(() => action(session, control, paneHandleFor(session)));
  });
}

async function onceStarted(session: Session): Promise<Session> {
  return isStarting(session) ? follow(session, (now) => !isStarting(now), START_MS) : session;
}

/** Without hooks, a turn whose end only this command has seen would run into the next. */
async function recordRest(session: Session): Promise<Session> {
  if (session.pid !== null || session.state !== 'idle_prompt') return session;
  const interrupted = session.outcome === 'interrupted' || undefined;
  post({ session: session.session_id, event: { type: 'sighted', state: 'idle_prompt', interrupted } });
  return refresh(session);
}

const isUntouched = ({ state, outcome }: Session): boolean => state === 'idle_prompt' && outcome === null;

function hasMovedOn(before: Session, now: Session, receipt: Receipt): boolean {
  // An agent may name its conversation only as it takes the first prompt, which is no turn yet.
  if (now.session_id !== before.session_id) return receipt === 'command' || !isUntouched(now);
  // Until the watcher has recorded that an agent is at its first prompt, each look dates that anew.
  return now.since !== before.since && !(isUntouched(before) && isUntouched(now));
}

/** Waits for the turn to show, so that the next command does not see the state before it. */
async function requireTurn(before: Session, receipt: Receipt): Promise<Session> {
  if (receipt === 'queued' || before.state === 'running') return before;
  const commandMs = adapterOf(before)?.plain ? SHELL_COMMAND_MS : COMMAND_MS;
  const after = await follow(
    before,
    (now) => hasMovedOn(before, now, receipt),
    receipt === 'turn' ? REACTION_MS : commandMs,
  );
  // Without hooks, a short turn can come and go between two looks.
  if (receipt === 'command' || after.pid === null || hasMovedOn(before, after, receipt)) return after;
  throw unexpectedScreen('The agent took the text, but has begun no turn with it.');
}

async function requireAnswered(before: Session): Promise<Session> {
  const isClosed = (now: Session) => dialogId(now) !== dialogId(before);
  // A question that a process has reported stands until it reports again.
  const after = await follow(before, isClosed, before.reported ? SHELL_COMMAND_MS : REACTION_MS);
  if (isClosed(after) || before.reported) return after;
  throw leftToUser('The dialog is still open.');
}

async function requireInterrupted(before: Session): Promise<Session> {
  // What was queued behind the turn may have begun another at once.
  const isAnotherTurn = ({ turn }: Session) => turn !== null && before.turn !== null && turn !== before.turn;
  const hasStopped = (now: Session) =>
    now.state === 'running'
      ? isAnotherTurn(now)
      : !isDialog(now.state) || (now.dialogs.length === 0 && dialogId(now) !== dialogId(before));
  const after = await follow(before, hasStopped, REACTION_MS);
  if (hasStopped(after)) return after;
  throw new Failure(
    `It was told to stop, but is still ${after.state === 'running' ? 'at work' : 'at a dialog'}.`,
    {
      hint: 'To interrupt it in its pane: ad open <name>\nTo end it: ad stop <name>',
    },
  );
}

/**
 * Submits text once, or answers an open question with it. Returns the session once it has reacted.
 * `shown` is the dialog that the text was written for, or null if it is meant for none.
 */
export async function submit(given: Session, typed: string, shown?: string | null): Promise<Session> {
  // An escape in the text could end the paste and go on as keys.
  const text = plain(typed.replace(/\r\n?/g, '\n'));
  if (!text.trim()) throw new Failure('There is no text to send.');
  return withControl(await onceStarted(given), async (session, control, handle) => {
    if (isStarting(session)) throw unexpectedScreen('The agent has not finished starting.');
    const dialog = shown ? requireDialog(session, shown) : openDialog(session);
    if (!dialog) return requireTurn(await recordRest(session), await control.send(handle, text));
    if (shown === null && dialog.kind === 'question')
      throw new Failure(
        `It has just asked a question, which the text was not written for: ${dialog.reason ?? ''}`,
        {
          code: 'dialog_open',
        },
      );
    if (dialog.kind !== 'question' || !control.answer) {
      throw new Failure(
        `A ${dialog.kind} dialog is open, and the text could answer it: ${dialog.reason ?? ''}`,
        {
          code: 'dialog_open',
          // What an agent asks as it starts, it remembers, so ad may refuse to answer that.
          hint: isBeforeFirstTurn(session)
            ? 'Answer it in its pane: ad open <name>'
            : 'To allow it: ad approve <name>\nTo refuse it: ad reject <name>',
        },
      );
    }
    return (await control.answer(handle, dialog, text)) === 'asks more' ? session : requireAnswered(session);
  });
}

/** `shown` is the id of the dialog that the user saw. Any other is refused. */
function requireDialog(session: Session, shown: string | null): OpenDialog {
  const dialog = openDialog(session);
  if (!dialog)
    throw new Failure(`No dialog is open: the session is ${session.state.replace('idle_prompt', 'idle')}.`);
  if (dialogId(session) === shown) return dialog;
  throw new Failure(`Another dialog is open now: ${dialog.reason ?? dialog.kind}`, {
    hint: 'Look at that one, then try again.',
  });
}

function cannotAnswer({ agent }: Session): Failure {
  return leftToUser(`ad does not know how to answer a dialog of ${agent}.`);
}

export function approveDialog(given: Session, shown = dialogId(given)): Promise<Session> {
  return withControl(given, async (session, control, handle) => {
    const dialog = requireDialog(session, shown);
    if (dialog.kind === 'question') {
      throw new Failure(`It has asked a question: ${dialog.reason ?? ''}`, {
        hint: 'Answer it with: ad send <name>',
      });
    }
    if (!control.approve) throw cannotAnswer(session);
    await control.approve(handle, dialog);
    return requireAnswered(session);
  });
}

/** `label` is what the user saw beside that number. */
export function chooseInDialog(
  given: Session,
  number: number,
  label: string,
  shown: string,
): Promise<Session> {
  return withControl(given, async (session, control, handle) => {
    const dialog = requireDialog(session, shown);
    if (!control.choose) throw cannotAnswer(session);
    if (optionsOf(session, dialog, await handle.screen())[number - 1] !== label)
      throw unexpectedScreen('The dialog has other options now, so none was chosen.');
    await control.choose(handle, dialog, number);
    return requireAnswered(session);
  });
}

export async function rejectDialog(
  given: Session,
  reason: string | undefined,
  shown = dialogId(given),
): Promise<Session> {
  let told = false;
  const after = await withControl(given, async (session, control, handle) => {
    const dialog = requireDialog(session, shown);
    if (!control.reject) throw cannotAnswer(session);
    told = await control.reject(handle, dialog, reason);
    return requireAnswered(session);
  });
  if (!reason || told || !isAlive(after)) return after;
  const idle = await follow(after, ({ state }) => state !== 'running', REACTION_MS);
  // A reason is never one of the agent's commands.
  return submit(idle, reason.replace(/^\s*\//, 'Rejected: /')).catch((error) => {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(`The dialog was rejected, but the reason was not sent. ${error.message}`, error);
  });
}

export async function interrupt(given: Session): Promise<Session> {
  return withControl(await onceStarted(given), async (session, control, handle) => {
    if (!isBusy(session)) return session;
    // Here the key that stops a turn would answer the dialog, and so quit the agent or set it to work.
    if (isDialog(session.state) && isBeforeFirstTurn(session))
      throw leftToUser('No turn has begun: the agent is asking something before it starts.');
    post({ session: session.session_id, event: { type: 'stopping' } });
    let failed = true;
    try {
      await control.interrupt(handle);
      const after = await requireInterrupted(session);
      failed = false;
      return after;
    } finally {
      post({ session: session.session_id, event: { type: 'stopped', failed } });
    }
  });
}
