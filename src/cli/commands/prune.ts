import { prune } from '../../app/remove.ts';
import { count } from '../../text/plain.ts';
import type { SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { note, printResult } from '../output.ts';
import { carefully } from '../steps.ts';

export const command = define(
  'prune',
  'Remove landed tasks, and records of long-dead sessions',
  'ad prune --dry-run',
  'ad prune',
)
  .option('--dry-run', 'say what would go, and remove nothing')
  .option('--json', 'print what was removed and what was skipped as JSON')
  .action(async (options: SharedOptions & { dryRun?: boolean }) => {
    const result = await carefully(prune, options, options);
    const { removed, skipped, sessions } = result;
    const verb = options.dryRun ? 'Would remove' : 'Removed';
    for (const { label, reason } of skipped) note(`Skipped ${label}. ${reason}`);
    printResult(options, result, () => [
      ...removed.map(({ label, base }) => `${verb} ${label}, which has landed on ${base}.`),
      ...(sessions.length > 0 ? [`${verb} the records of ${count(sessions.length, 'ended session')}.`] : []),
    ]);
    if (removed.length + sessions.length === 0 && !options.json) note('Nothing to prune.');
    if (removed.length > 0 && !options.dryRun) note('To bring a task back: ad undo <name>');
  });
