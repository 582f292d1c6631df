import { revive } from '../../board/revive.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { print, warn } from '../output.ts';
import { rowToRevive } from '../sessions.ts';
import { offerWiring } from '../wiring.ts';

export const command = define(
  'restart',
  "End a session's agent and start it again, with its conversation",
  'ad restart login',
  'ad restart login --fresh',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--fresh', 'start a new conversation')
  .action(async (ref: string | undefined, options: { fresh?: boolean; yes?: boolean }) => {
    const row = await rowToRevive(ref);
    const window = await revive(row, options.fresh ? 'fresh' : 'again', warn);
    print(`${row.label} restarted in pane ${window.pane}`);
    await offerWiring(window, options);
  });
