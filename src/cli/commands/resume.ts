import { revive } from '../../board/revive.ts';
import { Failure } from '../../errors.ts';
import { isAlive } from '../../sessions/record.ts';
import { showPane } from '../../tmux/focus.ts';
import { canAsk } from '../ask.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { print, warn } from '../output.ts';
import { rowToRevive } from '../sessions.ts';
import { offerWiring } from '../wiring.ts';

export const command = define(
  'resume',
  'Reopen an ended session, with its conversation',
  'ad resume login',
  'ad resume 3f2a',
)
  .argument('[ref]', REF_OR_HERE)
  .option('-d, --detach', 'do not go to its pane')
  .action(async (ref: string | undefined, options: { detach?: boolean; yes?: boolean }) => {
    const row = await rowToRevive(ref);
    if (row.session && isAlive(row.session)) {
      throw new Failure(`${row.label} has not ended.`, { hint: `Go to it with: ad open ${row.name}` });
    }
    const window = await revive(row, 'resume', warn);
    print(`${row.label} resumed in pane ${window.pane}`);
    await offerWiring(window, options);
    if (!options.detach && canAsk()) await showPane(window.socket, window.pane);
  });
