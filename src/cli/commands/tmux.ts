import { wireTmux } from '../../app/wiring.ts';
import { commandContext, type SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { printResult } from '../output.ts';

export const tmuxCommand = define(
  'tmux',
  'Add the status segment and two keys to the running tmux server',
  'ad tmux',
)
  .option('--json', 'print the keys as JSON')
  .action(async (options: SharedOptions) =>
    printResult(options, await wireTmux(commandContext(options), {}), () => []),
  );
