import { resume } from '../../app/resume.ts';
import { showPane } from '../../tmux/focus.ts';
import type { SharedOptions } from '../context.ts';
import { canAsk, commandContext } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { printResult } from '../output.ts';
import { offerWiring } from '../wiring.ts';

export const command = define(
  'resume',
  'Reopen an ended session, with its conversation',
  'ad resume login',
  'ad resume 3f2a',
)
  .argument('[ref]', REF_OR_HERE)
  .option('-d, --detach', 'do not go to its pane')
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, options: SharedOptions & { detach?: boolean }) => {
    const result = await resume(commandContext(options), { ref });
    printResult(options, result, ({ label, pane }) => `${label} resumed in pane ${pane}`);
    await offerWiring(result, options);
    if (!options.detach && canAsk()) await showPane(result.socket, result.pane);
  });
