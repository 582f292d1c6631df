import { resolve } from 'node:path';
import { loadProject } from '../../config/load.ts';
import { requireCheckout } from '../../git/repository.ts';
import { claimWorktree } from '../../tasks/claim.ts';
import { define } from '../define.ts';
import { notesOnly, print, warn } from '../output.ts';

export const command = define(
  'claim',
  "Adopt a worktree as a task, with this pane's session",
  'ad claim ../login',
)
  .argument('[path]', 'a linked worktree', '.')
  .action(async (path: string) => {
    const checkout = await requireCheckout(resolve(path));
    const project = await loadProject(checkout.repository, warn);
    const task = await claimWorktree(project, checkout, notesOnly);
    print(`${task.name} is on ${task.branch} in ${task.directory}`);
  });
