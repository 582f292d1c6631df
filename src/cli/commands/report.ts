import { Argument } from 'commander';
import { loadBoard } from '../../board/load.ts';
import { post } from '../../sessions/inbox/inbox.ts';
import { wakeWatcher } from '../../sessions/inbox/wake.ts';
import { enrolOwnPane, sessionOfOwnPane } from '../../sessions/own-pane.ts';
import { STATES, type State } from '../../sessions/states.ts';
import { define } from '../define.ts';
import { warn } from '../output.ts';

export const command = define(
  'report',
  'Report the state of this pane, from any program',
  'ad report question --reason "Deploy to production?"',
  'ad report clear',
)
  .addArgument(
    new Argument('<state>', 'what to show; "clear" withdraws the report').choices([...STATES, 'clear']),
  )
  .option('--reason <text>', 'what it waits for, or what went wrong')
  .action(async (state: State | 'clear', { reason }: { reason?: string }) => {
    const own = sessionOfOwnPane((await loadBoard(warn)).sessions);
    if (!own && state === 'clear') return;
    const session = own?.session_id ?? enrolOwnPane();
    if (state === 'pr' || state === 'merged') post({ session, event: { type: 'pinned', pin: state } });
    else post({ session, event: { type: 'reported', state: state === 'clear' ? null : state, reason } });
    if (state === 'clear' && own?.pinned_state && !own.pr_url)
      post({ session, event: { type: 'pinned', pin: null } });
    wakeWatcher();
  });
