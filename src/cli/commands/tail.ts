import { findRow, namesOf } from '../../app/refs.ts';
import { placeOf } from '../../board/focus.ts';
import { Failure } from '../../errors.ts';
import { plain } from '../../text/plain.ts';
import { capturePane } from '../../tmux/panes.ts';
import { commandContext } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { wholeNumber } from '../numbers.ts';
import { printResult } from '../output.ts';

const HISTORY_LIMIT = 1_000_000;

export const command = define('tail', "Print the last lines of a session's pane", 'ad tail login -n 20')
  .argument('[ref]', REF_OR_HERE)
  .option('-n, --lines <count>', 'how many lines', wholeNumber, 100)
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, { lines, json }: { lines: number; json?: boolean }) => {
    const row = await findRow(commandContext(), ref);
    const place = await placeOf(row);
    const screen =
      place && (await capturePane(place.socket, place.pane, { history: Math.min(lines, HISTORY_LIMIT) }));
    if (screen === undefined)
      throw new Failure(`${row.label} has no pane.`, { hint: `Reopen it with: ad resume ${row.name}` });
    const last = plain(screen)
      .split('\n')
      .slice(-lines)
      .map((line) => line.trimEnd());
    printResult({ json }, { ...namesOf(row), lines: last }, () => last);
  });
