import type { EventOf } from '../../agents/events.ts';
import { count } from '../../text/plain.ts';
import type { Session } from '../record.ts';
import { isDialog } from '../states.ts';
import { brief, failingAt, resting, type SessionChange, showing, working } from './change.ts';

interface Scope {
  turn?: string;
  subagent?: string;
}

/** Hooks of tools that run side by side can overtake one another by about this much. */
const RACE_MS = 1000;

/** A straggler or a double, from a turn or a subagent that has since ended. */
export function isStale(session: Session, { turn, subagent }: Scope): boolean {
  if (subagent) return session.state === 'idle_prompt' && session.outcome !== null;
  return turn !== undefined && turn === session.turn && session.phase === 'between_turns';
}

function inTurn(session: Session, { turn, subagent }: Scope): SessionChange {
  return subagent ? {} : { phase: 'in_turn', turn: turn ?? session.turn };
}

function dialogsOfOthers(session: Session, { subagent }: Scope): Session['dialogs'] {
  return session.dialogs.filter((dialog) => dialog.subagent !== (subagent ?? null));
}

export function onPrompted(session: Session, event: EventOf<'prompted'>): SessionChange {
  if (isStale(session, event)) return {};
  // A prompt typed during a turn waits in a queue, behind any dialog.
  if (session.phase === 'in_turn' && event.turn !== undefined && event.turn === session.turn) return {};
  return {
    ...showing(dialogsOfOthers(session, event)),
    ...inTurn(session, event),
    ...repinned(session, event),
  };
}

/** The `pr` skill pins `pr`. The pin lapses if the session moves on with no pull request to show for it. */
function repinned({ pinned_state, pr_url }: Session, { skill }: EventOf<'prompted'>): SessionChange {
  if (skill === 'pr') return { pinned_state: 'pr', pr_url: pinned_state === 'merged' ? null : pr_url };
  return pinned_state === 'pr' && !pr_url ? { pinned_state: null } : {};
}

export function onTool(
  session: Session,
  event: EventOf<'tool_started' | 'tool_finished'>,
  at: number,
): SessionChange {
  if (isStale(session, event)) return {};
  // Without a turn's id, only the start of a tool can be told from a straggler.
  const resumes = event.type === 'tool_started' || event.turn !== undefined || session.outcome === null;
  if (!resumes) return {};
  const own = session.dialogs.find((dialog) => dialog.subagent === (event.subagent ?? null));
  if (own) {
    const sameCall = own.call === brief(event.call);
    const movedOn = !sameCall && at - Date.parse(session.since) > RACE_MS;
    const answered = event.type === 'tool_finished' ? sameCall : movedOn;
    if (!answered) return {};
  }
  const waitsUnannounced = isDialog(session.state) && session.dialogs.length === 0;
  if (event.subagent && (waitsUnannounced || session.state === 'running')) return {};
  return { ...showing(dialogsOfOthers(session, event)), ...inTurn(session, event) };
}

export function onAsked(session: Session, event: EventOf<'asked'>): SessionChange {
  if (isStale(session, event)) return {};
  const call = brief(event.call);
  const subagent = event.subagent ?? null;
  const request = event.request ?? null;
  if (
    session.dialogs.some(
      (open) => open.call === call && open.subagent === subagent && open.request === request,
    )
  )
    return {};
  const dialog = { kind: event.dialog, call, reason: brief(event.reason ?? call), subagent, request };
  return { ...showing([...dialogsOfOthers(session, event), dialog]), ...inTurn(session, event) };
}

export function onAnswered(session: Session, event: EventOf<'answered'>): SessionChange {
  if (!isDialog(session.state)) return {};
  const dialogs = dialogsOfOthers(session, event);
  // An extension may ask between turns too.
  const wasIdle = session.phase !== 'in_turn' && !event.subagent && dialogs.length === 0;
  return wasIdle ? resting(session, null) : showing(dialogs);
}

export function onSubagent(
  session: Session,
  event: EventOf<'subagent_started' | 'subagent_stopped'>,
): SessionChange {
  const others = session.subagents.filter(({ id }) => id !== event.subagent);
  if (event.type === 'subagent_started') {
    const known = others.length < session.subagents.length;
    if (known || isStale(session, event)) return {};
    return { subagents: [...others, { id: event.subagent, name: event.name ? brief(event.name) : null }] };
  }
  const dialogs = dialogsOfOthers(session, event);
  return { ...(dialogs.length < session.dialogs.length && showing(dialogs)), subagents: others };
}

export function onTurnEnded(session: Session, event: EventOf<'turn_ended'>): SessionChange {
  const { outcome, background = [] } = event;
  const turn = event.turn ?? session.turn;
  if (isStale(session, event) || event.subagent) return {};
  if (background.length > 0) {
    const dialogs = dialogsOfOthers(session, event);
    const waiting = working(`waiting for ${count(background.length, 'background task')}`);
    return { ...(dialogs.length > 0 ? showing(dialogs) : waiting), phase: 'between_turns', turn };
  }
  if (event.unconfirmed && session.state !== 'error')
    return { ...working(), phase: 'in_turn', outcome, turn };
  const saidAlready = session.phase === 'between_turns' && session.outcome === outcome;
  const endsInError = session.state === 'error' && event.turn === undefined;
  return (saidAlready && event.turn === undefined) || endsInError
    ? {}
    : { ...resting(session, outcome), turn };
}

export function onFailed(session: Session, event: EventOf<'failed'>, at: number): SessionChange {
  if (isStale(session, event) || event.subagent) return {};
  const change = failingAt(event.reason, at);
  if (session.state === 'error' && session.reason === change.reason) return {};
  return { ...change, turn: event.turn ?? session.turn };
}
