import type { EventOf } from '../../agents/events.ts';
import type { Session } from '../record.ts';
import { brief, failing, resting, type SessionChange, working } from './change.ts';
import { onEnded } from './life.ts';

/** What a process says of itself stands until it says otherwise, withdraws it, or a hook speaks. */
export function onReported(
  session: Session,
  { state, reason, interrupted }: EventOf<'reported'>,
): SessionChange {
  if (state === null) return withdrawn(session);
  const own = { reported: true, reason: reason ? brief(reason) : null };
  switch (state) {
    case 'running':
      return { ...working(), ...own, phase: 'between_turns' };
    case 'error':
      return { ...failing(reason ?? 'error'), reported: true };
    case 'idle_prompt':
    case 'done': {
      const outcome = interrupted ? 'interrupted' : 'finished';
      const isNews = session.state !== state || !session.reported;
      return {
        ...resting(session, outcome),
        ...own,
        reason: own.reason ?? outcome,
        state,
        unread: isNews || session.unread,
      };
    }
    default:
      return { ...own, state, dialogs: [], outcome: null, unread: false };
  }
}

function withdrawn(session: Session): SessionChange {
  if (!session.reported) return {};
  const existsForReports = session.launch_id === null && session.pid === null && session.task_id === null;
  if (existsForReports) return { ...onEnded(session, { how: 'stop' }), reported: false };
  // Evidence puts this right within the second.
  const isCommand = !session.quiet && session.pid === null;
  return { ...(isCommand ? working() : resting(session, null)), reported: false };
}
