import { constants } from 'node:os';
import type { EventOf } from '../../agents/events.ts';
import { isAlive, isInTurn, isInView, type Session, wentUnheard } from '../record.ts';
import { isDialog } from '../states.ts';
import { failing, resting, type SessionChange, working } from './change.ts';

const STARTING = 'starting';
const STILLBORN_MS = 1000;
/** A shell adds this to the number of the signal that ended a program. */
const SIGNALLED = 128;
const ASKED_TO_END = ['SIGHUP', 'SIGINT', 'SIGTERM'];

export function onLaunched(session: Session, { withPrompt, plain }: EventOf<'launched'>): SessionChange {
  const anew = {
    ended: null,
    exit_code: null,
    turn: null,
    reported: false,
    dismissed: false,
    may_exit: false,
  };
  if (session.quiet) return { ...resting(session, null), ...anew };
  // A plain command is at work from its first moment to its last.
  if (plain) return { ...working(), ...anew, phase: 'in_turn' };
  return {
    ...working(STARTING),
    ...anew,
    phase: withPrompt ? 'awaiting_prompt' : 'starting',
  };
}

export function onOpened(session: Session): SessionChange {
  if (!isAlive(session))
    return { ...resting(session, null), ended: null, exit_code: null, turn: null, dismissed: false };
  // Gemini CLI opens its conversation behind the trust dialog. Evidence will tell when that has closed.
  if (isDialog(session.state)) return {};
  // Its prompt is about to be submitted, so it must not look finished meanwhile.
  if (session.phase === 'awaiting_prompt') return working(STARTING);
  return session.phase === 'starting' ? resting(session, null) : {};
}

export function onEnded(
  session: Session,
  { how, reason, unconfirmed }: Omit<EventOf<'ended'>, 'type'>,
): SessionChange {
  // Without a pane, its process may be a server that others share.
  if (unconfirmed && isInView(session) && session.pid && session.tmux_pane_id) return { may_exit: true };
  const corrects = how === 'crash' && wentUnheard(session);
  return isAlive(session) || corrects ? ending(session, how, reason) : {};
}

/** The exit code has the last word on how a session ended, unless the user ended it. */
export function onExited(session: Session, { code }: EventOf<'exited'>, at: number): SessionChange {
  if (session.ended === 'stop' || session.ended === 'replaced') return {};
  const signal = Object.entries(constants.signals).find(([, number]) => number === code - SIGNALLED)?.[0];
  if (signal && ASKED_TO_END.includes(signal))
    return ending(session, signal === 'SIGINT' ? 'stop' : 'hangup');
  // An interactive shell exits with the code of whatever was typed last, unless it never came up.
  const wasUsed = session.quiet && (session.conversed || at - Date.parse(session.since) > STILLBORN_MS);
  if (code === 0 || wasUsed) return session.ended === 'exit' ? {} : ending(session, 'exit');
  return ending(session, 'crash', signal ? `killed by ${signal}` : `exited with code ${code}`);
}

function ending(session: Session, how: NonNullable<Session['ended']>, reason?: string): SessionChange {
  const over: SessionChange = {
    ended: how,
    may_exit: false,
    subagents: [],
    dialogs: [],
    phase: 'between_turns',
  };
  if (how === 'crash') return { ...failing(reason ?? 'ended unexpectedly'), ...over };
  const cutShort =
    how !== 'exit' && (session.phase === 'in_turn' || isInTurn(session)) && session.outcome === null;
  return {
    ...over,
    state: 'done',
    reason: reason ?? null,
    outcome: cutShort ? 'interrupted' : session.outcome,
    unread: how === 'exit' && !session.quiet,
  };
}
