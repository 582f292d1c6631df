import { Misuse } from '../../errors.ts';
import { pick } from '../../picker/pick.ts';
import { currentServer } from '../../tmux/here.ts';
import { define } from '../define.ts';

export const command = define(
  'pick',
  'Open the picker, to approve, answer, merge or jump',
  'ad pick',
  'ad pick --inline',
)
  .option('--inline', 'draw in this terminal instead of a popup')
  .action(async ({ inline }: { inline?: boolean }) => {
    const hasTerminal = process.stdin.isTTY && process.stdout.isTTY;
    // A terminal inside tmux that is no pane is a popup already, and popups do not nest.
    const inPopup = hasTerminal && !process.env.TMUX_PANE;
    if (currentServer() && !inline && !inPopup && (await openPopup())) return;
    if (!hasTerminal) throw new Misuse('The picker needs a terminal.', { hint: 'For a list, run: ad ls' });
    const row = await pick();
    if (row) await (await import('../jump.ts')).jump(() => row);
  });

async function openPopup(): Promise<boolean> {
  const [{ showPopup }, { ensureLauncher }] = await Promise.all([
    import('../../tmux/focus.ts'),
    import('../../store/launcher.ts'),
  ]);
  return showPopup([ensureLauncher(), 'pick', '--inline']);
}
