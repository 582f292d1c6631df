import { name } from '../../../package.json';
import { confirm } from '../../app/context.ts';
import { homeWord } from '../../host/home.ts';
import { surveyRemovals } from '../../setup/removals.ts';
import { statePath } from '../../store/paths.ts';
import { attempt, type ChangeOptions, show } from '../changes.ts';
import { commandContext } from '../context.ts';
import { define } from '../define.ts';
import { note, printJson, warn } from '../output.ts';

export const command = define(
  'uninstall',
  'Take back what ad changed in tmux, git, your shell and your agents',
  'ad uninstall --dry-run',
  'ad uninstall',
)
  .option('--dry-run', 'list what would be taken back, and change nothing')
  .option('--json', 'print what there is to take back, and what became of each')
  .action(async ({ dryRun, json, yes }: ChangeOptions) => {
    const { removals, unreadable } = await surveyRemovals(warn);
    for (const place of unreadable) warn(`Could not look at ${place}`);
    if (unreadable.length > 0) process.exitCode = 1;
    if (!json) for (const { title, actions } of removals) show(title, actions);

    const isAsked = removals.length > 0 && !json;
    const isAgreed =
      !dryRun && (yes || (isAsked && (await confirm(commandContext(), 'Take all of this back?'))));
    const outcomes = [];
    for (const { run, ...removal } of removals) {
      const error = isAgreed ? await attempt(run) : null;
      outcomes.push({ ...removal, done: isAgreed && !error, error });
    }
    if (json) return printJson({ dry_run: !isAgreed, changes: outcomes });

    if (removals.length > 0 && !isAgreed)
      return note('Nothing was changed. To take this back: ad uninstall --yes');
    if (process.exitCode)
      return note('Not everything was taken back. See to the above, then run: ad uninstall');
    note(removals.length > 0 ? 'All of it is taken back.' : 'There is nothing to take back.');
    note(
      `Tasks, branches and worktrees stay, as do undo snapshots and settings in ${homeWord(statePath())}.`,
    );
    note(`To remove the program: npm uninstall -g ${name}`);
  });
