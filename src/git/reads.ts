import { simpleGit } from 'simple-git';

export interface Commit {
  hash: string;
  subject: string;
  message: string;
}

/** The commits that `tip` has and `base` lacks, oldest first, without merges. */
export async function commitsBetween(cwd: string, base: string, tip: string): Promise<Commit[]> {
  const { all } = await simpleGit(cwd).log<Commit>({
    format: { hash: '%H', subject: '%s', message: '%B' },
    '--no-merges': null,
    '--no-show-signature': null,
    '--reverse': null,
    [`${base}..${tip}`]: null,
  });
  return [...all];
}

/** Staged, unstaged and untracked paths, each as `git status --short` shows it. */
export async function uncommittedChanges(directory: string): Promise<string[]> {
  const { files } = await simpleGit(directory).status(['--untracked-files=all', '--ignore-submodules=none']);
  return files.map((file) => `${file.index}${file.working_dir} ${file.path}`);
}
