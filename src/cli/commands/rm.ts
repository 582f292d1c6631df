import { remove } from '../../app/remove.ts';
import type { SharedOptions } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { printResult } from '../output.ts';
import { carefully } from '../steps.ts';

export const command = define(
  'rm',
  'Remove a task, unless work would be lost',
  'ad rm login',
  'ad rm login --force',
)
  .description(
    "Stop a task's agent, and remove its window, worktree and branch. It refuses if anything is uncommitted or unmerged, and at a terminal it asks before it stops an agent that is at work.",
  )
  .argument('[ref]', REF_OR_HERE)
  .option('-f, --force', 'save uncommitted and unmerged work for "ad undo", and go ahead')
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, options: SharedOptions & { force?: boolean }) => {
    const removed = await carefully(remove, { ...options, ref }, options);
    printResult(options, removed, ({ name }) => `Removed ${name}. To bring it back: ad undo ${name}`);
  });
