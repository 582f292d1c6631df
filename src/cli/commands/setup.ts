import { confirm } from '../../app/context.ts';
import type { Status } from '../../setup/change.ts';
import { applyChange, type Change, isPending, loadChanges } from '../../setup/changes.ts';
import { count } from '../../text/plain.ts';
import { attempt, type ChangeOptions, show } from '../changes.ts';
import { canAsk, commandContext } from '../context.ts';
import { define } from '../define.ts';
import { note, printJson, warn } from '../output.ts';

const STANDING: Record<Status, string> = {
  'in-place': 'in place',
  'by-hand': 'you have seen to this yourself, so it is left alone',
  outdated: 'outdated',
  missing: 'not set up',
};

export const command = define(
  'setup',
  'Set up tmux, completions, and the plugins that report agents started by hand',
  'ad setup',
  'ad setup --dry-run',
)
  .option('--dry-run', 'list the changes, and make none')
  .option('--json', 'print the changes, and what became of each')
  .action(async (options: ChangeOptions) => {
    const mayChange = !options.dryRun && (options.yes || (canAsk() && !options.json));
    const outcomes = [];
    for (const change of await loadChanges(warn)) {
      const { id, title, path, status } = change;
      const actions = isPending(change) ? change.apply.actions : [];
      if (!options.json) show(`${title}: ${STANDING[status]}`, isPending(change) ? linesOf(change) : []);
      const isAgreed =
        isPending(change) && mayChange && (await confirm(commandContext(options), 'Make this change?'));
      const error = isAgreed ? await attempt(() => applyChange(change)) : null;
      outcomes.push({ id, title, path, status, actions, done: Boolean(isAgreed) && !error, error });
    }
    if (options.json) return printJson({ dry_run: !mayChange, changes: outcomes });

    const made = outcomes.filter(({ done }) => done).length;
    if (made > 0)
      note(
        `Made ${count(made, 'change')}. Shells and agents see them from their next start. To take them back: ad uninstall`,
      );
    else if (outcomes.every(({ actions }) => actions.length === 0)) note('There is nothing to change.');
    else
      note(mayChange ? 'Nothing was changed.' : 'Nothing was changed. To make these changes: ad setup --yes');
  });

function linesOf({ apply, caveat }: Change): string[] {
  return [...apply.actions, ...(caveat ? [caveat] : [])];
}
