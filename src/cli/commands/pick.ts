import type { UseCase } from '../../app/context.ts';
import { focus } from '../../board/focus.ts';
import { Misuse } from '../../errors.ts';
import { pick } from '../../picker/pick.ts';
import { ensureLauncher } from '../../store/launcher.ts';
import { closePopup, showPopup } from '../../tmux/focus.ts';
import { currentServer } from '../../tmux/here.ts';
import { carefully, commandContext } from '../context.ts';
import { define } from '../define.ts';
import { jump } from '../jump.ts';
import { print, report } from '../output.ts';

export const pickCommand = define(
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
    const wantsPopup = currentServer() && !inline && !inPopup;
    if (wantsPopup && (await showPopup([ensureLauncher(), 'pick', '--inline']))) return;
    if (!hasTerminal) throw new Misuse('The picker needs a terminal.', { hint: 'For a list, run: ad ls' });
    // A terminal that has gone can no longer be reset.
    process.stdin.on('error', () => {});
    const { chosen, finished } = await pick({ context: commandContext(), inTerminal });
    if (chosen) await jump(() => focus(chosen).then(() => undefined));
    // What a key has begun is finished behind the user's back. What is only being read is dropped.
    if (finished && inPopup) await closePopup();
    await finished;
    process.exit();
  });

async function inTerminal(work: UseCase<object, string>): Promise<void> {
  await carefully(work, {}, {}).then(print, report);
}
