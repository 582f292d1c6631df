import { includedAmong } from '../../checkouts/included.ts';
import type { Project } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import { git } from '../../git/run.ts';
import { abridge } from '../../text/plain.ts';
import type { Task } from '../record.ts';

/** `ad` has copied files such as `.env` into the worktree, and a change to `.gitignore` is all that it takes to commit them. */
export async function requireNothingPrivate(
  project: Project,
  { name, repository }: Task,
  from: string,
  to: string,
): Promise<void> {
  const flags = [
    '-z',
    '--raw',
    '--no-abbrev',
    '--no-renames',
    '--diff-filter=AM',
    '--no-show-signature',
    '--format=',
  ];
  const log = await git(repository.commonDir, [
    'log',
    ...flags,
    '--diff-merges=combined',
    `${from}..${to}`,
    '--',
  ]);
  const written = [...log.matchAll(/ ([\da-f]{40,}) [AM]+\0([^\0]+)/g)].map(([, id = '', path = '']) => ({
    id,
    path,
  }));
  const found = await includedAmong(project, written);
  if (found.length === 0) return;
  throw new Failure(`${name} has committed copies of your ignored files, which may hold secrets:`, {
    code: 'private_files',
    fault: 'task',
    details: abridge(found),
    hint: 'Take them out of every commit that has them, and ignore them again. To publish one, commit it on the base yourself.',
  });
}
