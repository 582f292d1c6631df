import { resolve } from 'node:path';
import { loadProject } from '../../config/load.ts';
import { requireCheckout } from '../../git/repository.ts';
import { claimWorktree } from '../../tasks/claim.ts';
import type { SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { notesOnly, printResult, warn } from '../output.ts';

export const command = define(
  'claim',
  "Adopt a worktree as a task, with this pane's session",
  'ad claim ../login',
)
  .argument('[path]', 'a linked worktree', '.')
  .option('--json', 'print the result as JSON')
  .action(async (path: string, options: SharedOptions) => {
    const checkout = await requireCheckout(resolve(path));
    const project = await loadProject(checkout.repository, warn);
    const task = await claimWorktree(project, checkout, notesOnly);
    const { name, repository, branch, directory } = task;
    printResult(
      options,
      { name, repo: repository.name, branch, directory },
      () => `${name} is on ${branch} in ${directory}`,
    );
  });
