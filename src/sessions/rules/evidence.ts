import { isDeepStrictEqual } from 'node:util';
import type { Evidence } from '../../agents/events.ts';
import { isFinishing, type Session, type Source } from '../record.ts';
import { isDialog } from '../states.ts';
import { awaitsCommand } from './background.ts';
import { brief, failingAt, resting, type SessionChange, working } from './change.ts';

/** An agent fires a hook first and draws afterwards, so fresh evidence may still show the state before. */
const SETTLE_MS = 800;
/** Evidence that says it is older than the hook gets longer to catch up. */
const OUTDATED_MS = 3000;
/** How long an agent may sit at its prompt before it submits the one it was launched with. */
const FIRST_PROMPT_MS = 10_000;
const SUBMITTING = 'submitting its prompt';
const PAUSED = 'between steps';

/** Hooks lead, and evidence corrects what they miss. */
export function onSighted(session: Session, evidence: Evidence, at: number, source: Source): SessionChange {
  const isCertain = evidence.certain ?? source === 'status-file';
  const isOver = evidence.state === 'idle_prompt' && (isCertain || evidence.interrupted);
  if (isOver && isFinishing(session)) {
    // After a short turn, the screen may not yet have shown that it began.
    if (source !== 'status-file' && Math.abs(at - Date.parse(session.updated_at)) <= 2 * SETTLE_MS) return {};
    return resting(session, evidence.interrupted ? 'interrupted' : 'finished');
  }

  const since = Date.parse(session.since);
  const age = Math.abs(at - since);
  // A spinner can outlast the hook that ends the turn, and a new turn would have a hook of its own.
  const windsDown = evidence.state === 'running' && session.state === 'idle_prompt';
  const predatesHook = evidence.changedAt !== undefined && evidence.changedAt < since;
  if (session.source === 'hook' && age <= (predatesHook || windsDown ? OUTDATED_MS : SETTLE_MS)) return {};

  const reason = evidence.reason ? brief(evidence.reason) : null;
  // Hooks that name the turn were ignored once it ended; if it has not, they count again.
  const reopened: SessionChange = { turn: null, phase: phaseAtWork(session, age) };
  switch (evidence.state) {
    case 'running':
      if (session.state !== 'running') return { ...working(reason), ...reopened };
      return session.pid === null || session.reason === PAUSED ? { ...working(reason), ...reopened } : {};
    case 'idle_prompt':
      if (session.state === 'idle_prompt' || session.state === 'error') return {};
      if (awaitsCommand(session, evidence, at)) return {};
      // Spinners can be switched off. All that an input box proves is that no dialog stands in its place.
      if (!isOver && session.pid !== null && session.phase === 'in_turn')
        return isDialog(session.state) ? working() : {};
      // A screen that would show an interruption, and shows none, is only ahead of the hook that ends the turn.
      if (session.state === 'running' && session.phase === 'in_turn' && evidence.interrupted === false) {
        if (session.reason !== PAUSED) return { reason: PAUSED };
        if (Math.abs(at - Date.parse(session.updated_at)) <= OUTDATED_MS) return {};
      }
      if (session.phase !== 'awaiting_prompt')
        return { ...resting(session, outcomeUnannounced(session, evidence)), turn: null };
      if (session.state !== 'running') return working('starting');
      // The wait counts from the first sight of its prompt, however long it took to start.
      if (session.reason !== SUBMITTING) return { reason: SUBMITTING };
      return Math.abs(at - Date.parse(session.updated_at)) > FIRST_PROMPT_MS ? resting(session, null) : {};
    case 'error':
      return session.state === 'error' ? {} : failingAt(evidence.reason || 'error', at);
    default:
      // A hook knows better which dialog it is.
      if (isDialog(session.state) && session.dialogs.length > 0 && !evidence.replaces) return {};
      // One dialog can follow another between two looks.
      if (session.state === evidence.state && (reason === null || reason === session.reason)) return {};
      return { state: evidence.state, reason, dialogs: [], unread: false, turn: null };
  }
}

function phaseAtWork({ phase, pid, launch, name }: Session, age: number): Session['phase'] {
  // A task's agent of the user's own may look busy as it starts, though it was given nothing to do.
  const isBare = launch?.definition && isDeepStrictEqual(launch.args, launch.definition.args ?? []);
  if (phase === 'starting' && isBare && name === null && age <= FIRST_PROMPT_MS) return phase;
  // With no hook heard yet, nothing else will say that the first turn has begun.
  return pid === null && phase !== 'in_turn' ? 'between_turns' : phase;
}

/** Agents announce the end of a turn that finishes, so one that just stops was interrupted, unless the evidence says otherwise. */
function outcomeUnannounced(
  { phase, state, outcome, subagents }: Session,
  evidence: Evidence,
): Session['outcome'] {
  if (phase === 'starting') return null;
  // A dialog of the agent's own may have come between the hook that ended the turn and this.
  if (phase === 'in_turn') return outcome ?? (evidence.interrupted === false ? 'finished' : 'interrupted');
  // A subagent announces its end too.
  if (evidence.interrupted ?? (state === 'running' && subagents.length > 0)) return 'interrupted';
  return state === 'running' ? 'finished' : outcome;
}
