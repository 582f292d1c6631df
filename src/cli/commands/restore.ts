import { restore } from '../../app/resume.ts';
import { Failure } from '../../errors.ts';
import type { SharedOptions } from '../context.ts';
import { commandContext } from '../context.ts';
import { define } from '../define.ts';
import { note, printResult, report } from '../output.ts';
import { offerWiring } from '../wiring.ts';

export const command = define(
  'restore',
  'Bring back every task that was open when tmux went down',
  'ad restore',
)
  .option('--json', 'print the result as JSON')
  .action(async (options: SharedOptions) => {
    const result = await restore(commandContext(options), {});
    const { restored, failed } = result;
    printResult(options, result, () => restored.map(({ label, pane }) => `${label} is back in pane ${pane}`));
    if (restored.length + failed.length === 0) note('No task was lost.');
    for (const each of failed) process.exitCode = report(new Failure(`${each.label}: ${each.message}`, each));
    if (restored[0]) await offerWiring(restored[0], options);
  });
