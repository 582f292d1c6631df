import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Repository } from '../git/repository.ts';
import { askGit, git } from '../git/run.ts';
import { gitFolderOf } from '../git/worktrees.ts';
import { isWithin, walk } from '../host/files.ts';

interface Place {
  directory: string;
  gitDir: string;
}

/**
 * Makes a folder a worktree again, with the git folder that was moved aside from it, and returns where that is now.
 * Either may end up elsewhere than `before`, so all that ties them together is written anew. Safe to repeat.
 */
export async function reattachWorktree(
  repository: Repository,
  directory: string,
  kept: string,
  before: Place,
): Promise<string> {
  const worktrees = join(repository.commonDir, 'worktrees');
  if (existsSync(kept)) {
    let gitDir = join(worktrees, basename(before.gitDir));
    for (let number = 2; existsSync(gitDir); number++)
      gitDir = join(worktrees, `${basename(before.gitDir)}-${number}`);
    writeFileSync(join(directory, '.git'), `gitdir: ${gitDir}\n`);
    writeFileSync(join(kept, 'gitdir'), `${join(directory, '.git')}\n`);
    await relinkSubmodules(kept, before, { directory, gitDir });
    rmSync(join(kept, 'locked'), { force: true });
    mkdirSync(worktrees, { recursive: true });
    renameSync(kept, gitDir);
  }
  return git(directory, ['rev-parse', '--absolute-git-dir']);
}

/** The git folders of a worktree's submodules, as paths from its own. */
export function submoduleGitFolders(gitDir: string): string[] {
  const modules: string[] = [];
  walk(gitDir, 'modules', (path) => {
    if (basename(path) === 'HEAD' && existsSync(join(gitDir, dirname(path), 'config')))
      modules.push(dirname(path));
    return basename(path) !== 'objects';
  });
  return modules;
}

/** A submodule's files and its git folder, which lies in the worktree's, name each other by relative paths. */
async function relinkSubmodules(kept: string, before: Place, now: Place): Promise<void> {
  for (const module of submoduleGitFolders(kept)) {
    const setting = ['config', '--file', join(kept, module, 'config'), 'core.worktree'];
    const pointer = await askGit('/', setting);
    const old = pointer && resolve(before.gitDir, module, pointer);
    if (!old || !isWithin(old, before.directory)) continue;
    const [files, gitDir] = [join(now.directory, relative(before.directory, old)), join(now.gitDir, module)];
    if (gitFolderOf(files)) writeFileSync(join(files, '.git'), `gitdir: ${relative(files, gitDir)}\n`);
    await git('/', [...setting, relative(gitDir, files)]);
  }
}
