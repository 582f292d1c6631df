import { name } from '../../../package.json';
import { confirm } from '../../app/context.ts';
import { messageOf } from '../../errors.ts';
import { homeWord } from '../../host/home.ts';
import { applyChange, type Change, isPending, loadChanges, type SetupState } from '../../setup/changes.ts';
import { surveyRemovals } from '../../setup/removals.ts';
import { statePath } from '../../store/paths.ts';
import { coloursFor } from '../../text/colours.ts';
import { count, plain } from '../../text/plain.ts';
import { canAsk, commandContext, type SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { note, print, printJson, report, warn } from '../output.ts';

const STATE_WORDS: Record<SetupState, string> = {
  'in-place': 'in place',
  'by-hand': 'you have seen to this yourself, so it is left alone',
  outdated: 'outdated',
  missing: 'not set up',
};

export const setupCommand = define(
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
      if (!options.json) show(`${title}: ${STATE_WORDS[status]}`, isPending(change) ? linesOf(change) : []);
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

export const uninstallCommand = define(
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

type ChangeOptions = SharedOptions & { dryRun?: boolean };

/** A heading, with each thing that would be done under it. */
function show(heading: string, lines: string[]): void {
  print(coloursFor(process.stdout).bold(plain(heading)));
  for (const line of lines) print(`  ${plain(line)}`);
}

/** One change that fails does not hold up the others. Returns why it failed. */
async function attempt(work: () => Promise<void>): Promise<string | null> {
  try {
    await work();
    return null;
  } catch (error) {
    process.exitCode = report(error);
    return messageOf(error);
  }
}
