import { loadBoard } from '../../board/load.ts';
import { lostRows, restoreRow } from '../../board/revive.ts';
import { Failure } from '../../errors.ts';
import { withLock } from '../../store/lock.ts';
import { define } from '../define.ts';
import { note, print, report, warn } from '../output.ts';
import { offerWiring } from '../wiring.ts';

export const command = define(
  'restore',
  'Bring back every task that was open when tmux went down',
  'ad restore',
).action((options: { yes?: boolean }) =>
  withLock('restore', async () => {
    const lost = await lostRows((await loadBoard(warn, { inspect: true })).rows);
    if (lost.length === 0) note('No task was lost.');
    let offered = false;
    for (const row of lost) {
      try {
        const window = await restoreRow(row, warn);
        print(`${row.label} is back in pane ${window.pane}`);
        if (!offered) await offerWiring(window, options);
        offered = true;
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        process.exitCode = report(new Failure(`${row.label}: ${error.message}`, error));
      }
    }
  }),
);
