import type { Project } from '../config/load.ts';
import { ensureGitHooks } from '../gates/git-hooks/install.ts';
import { carryHooksInto, hasGitHooks } from '../gates/git-hooks/keep.ts';
import type { Warn } from '../store/read.ts';
import { loadTasks } from './record.ts';

export const RESTORED = 'Something had displaced the git hooks. They are back.';

/** Where the gates were installed, puts them back and gives every task the user's own hooks. */
export async function restoreHooks(project: Project, note: Warn): Promise<void> {
  const { repository } = project;
  if (!hasGitHooks(repository)) return;
  if ((await ensureGitHooks(project)) === 'restored') note(RESTORED);
  const own = loadTasks(() => {}).filter((task) => task.repository.commonDir === repository.commonDir);
  await carryHooksInto(repository, ...own.map(({ directory }) => directory));
}
