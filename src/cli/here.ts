import { loadProject, type Project } from '../config/load.ts';
import { requireCheckout } from '../git/repository.ts';
import { requireCurrentDirectory } from '../host/directory.ts';
import { warn } from './output.ts';

/** The repository of the current directory, and the top of the worktree that holds it. */
export async function requireProject(): Promise<{ project: Project; worktree: string | undefined }> {
  const { repository, directory } = await requireCheckout(requireCurrentDirectory());
  return { project: await loadProject(repository, warn), worktree: directory };
}
