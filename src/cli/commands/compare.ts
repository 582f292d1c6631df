import { compare } from '../../app/compare.ts';
import { rivalsTable } from '../../board/rivals-table.ts';
import { coloursFor } from '../../text/colours.ts';
import { carefully, type SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { note, printResult } from '../output.ts';

export const compareCommand = define(
  'compare',
  'Test the rivals at one job, and set them side by side',
  'ad compare login',
)
  .argument('[name]', 'the job, or one of its tries; left out, the task of this directory')
  .option('--json', 'print the rows as JSON')
  .action(async (ref: string | undefined, options: SharedOptions) => {
    const rivals = await carefully(compare, { ref }, options);
    printResult(options, rivals, () =>
      rivalsTable(rivals, (process.stdout.columns || 400) - 1, coloursFor(process.stdout)),
    );
    const [first, second = first] = rivals.map(({ name }) => name);
    if (!options.json)
      note(
        `To read how two differ: ad diff ${first} ${second}\nTo land one, and remove the others: ad merge ${first}`,
      );
  });
