import { goTo } from '../../app/focus.ts';
import { Misuse } from '../../errors.ts';
import { pick } from '../../picker/pick.ts';
import { ensureLauncher } from '../../store/launcher.ts';
import { oneLine } from '../../text/plain.ts';
import { closePopup, flash, showPopup } from '../../tmux/focus.ts';
import { currentServer } from '../../tmux/here.ts';
import { commandContext } from '../context.ts';
import { define } from '../define.ts';
import { jump } from '../jump.ts';
import { note } from '../output.ts';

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
    const context = commandContext();
    const told: Promise<void>[] = [];
    const tellLater = (text: string) => void (inPopup ? told.push(flash(oneLine(text))) : note(text));
    const { chosen, finished } = await pick(context, tellLater);
    if (chosen) await jump(() => goTo(context, chosen).then(() => undefined));
    // What a key has begun is finished behind the user's back. What is only being read is dropped.
    if (finished) await (inPopup ? closePopup() : note('Finishing what was begun. Ctrl-C cancels it.'));
    await finished;
    await Promise.all(told);
    process.exit();
  });
