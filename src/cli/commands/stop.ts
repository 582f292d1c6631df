import { interrupt } from '../../sessions/control/control.ts';
import { announceStop, endProcesses } from '../../sessions/control/stop.ts';
import { hasTurn, isAlive } from '../../sessions/record.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { note } from '../output.ts';
import { requireSession } from '../sessions.ts';

export const command = define(
  'stop',
  "End a session's agent, and keep its task",
  'ad stop login',
  'ad stop login --turn',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--turn', 'only interrupt what it is doing')
  .action(async (ref: string | undefined, { turn }: { turn?: boolean }) => {
    const { session, label } = await requireSession(ref);
    if (!isAlive(session)) return note(`${label} has ended already.`);
    if (turn && !hasTurn(session)) return note(`${label} is not at work, so there was nothing to interrupt.`);
    if (turn) return void (await interrupt(session));
    announceStop([session]);
    if (!session.pid && !session.launch_id)
      return note(`${label} is off the board. ad does not know its process, which may still be running.`);
    await endProcesses([session]);
  });
