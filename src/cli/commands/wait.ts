import { loadBoard } from '../../board/load.ts';
import type { Row } from '../../board/rows.ts';
import { follow } from '../../sessions/control/follow.ts';
import { hasSettled } from '../../sessions/control/outcome.ts';
import { define } from '../define.ts';
import { seconds } from '../numbers.ts';
import { warn } from '../output.ts';
import { requireRow } from '../refs.ts';
import { tellOutcomes } from '../sessions.ts';

export const command = define(
  'wait',
  'Wait until sessions stop working',
  'ad wait login search --timeout 600',
)
  .description(
    'Wait until sessions stop working. The exit code is the first that applies to any of them: 1 error, 124 timed out, 3 needs input, 4 interrupted, 0 finished.',
  )
  .argument('[refs...]', 'tasks or sessions; left out, the task of this directory')
  .option('--timeout <seconds>', 'give up after this long; the sessions go on', seconds)
  .action(async (refs: string[], { timeout = Number.POSITIVE_INFINITY }: { timeout?: number }) => {
    const deadline = performance.now() + timeout * 1000;
    const board = await loadBoard(warn, { inspect: true });
    const rows: Row[] = [];
    for (const ref of refs.length > 0 ? refs : [undefined]) rows.push(await requireRow(board, ref));
    const results: Pick<Row, 'label' | 'session'>[] = [];
    for (const { label, session } of rows) {
      const settled = !session || (hasSettled(session) && results.length === 0);
      results.push({
        label,
        session: settled ? session : await follow(session, hasSettled, deadline - performance.now()),
      });
    }
    tellOutcomes(results);
  });
