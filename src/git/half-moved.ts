import { lstatSync, readFileSync, readlinkSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifPresent, removeIfEmpty } from '../host/files.ts';
import { entries, git, tryGit, WITHOUT_HOOKS } from './run.ts';

export interface Move {
  from: string;
  to: string;
  /** When it began, in milliseconds. */
  started_at: number;
}

/**
 * A fast-forward that fails on the way, as on a full disk, leaves files that look like the user's edits.
 * This takes back those that git wrote, and no others. It returns how many there were, and throws if it cannot.
 */
export async function undoHalfMove(checkout: string, move: Move): Promise<number> {
  const { from, to } = move;
  const fields = entries(await git(checkout, ['diff-tree', '-r', '-z', '--name-status', from, to]));
  const [added, changed]: [string[], string[]] = [[], []];
  for (let at = 0; at < fields.length; at += 2) {
    const [kind, path = ''] = fields.slice(at, at + 2);
    if (await wasWritten(checkout, path, kind === 'A', move)) (kind === 'A' ? added : changed).push(path);
  }
  // These go first, to make room.
  for (const path of added) {
    rmSync(join(checkout, path));
    for (let folder = dirname(path); folder !== '.'; folder = dirname(folder))
      removeIfEmpty(join(checkout, folder));
  }
  const onPaths = (paths: string[], ...command: string[]) =>
    paths.length > 0 &&
    git(
      checkout,
      [...WITHOUT_HOOKS, '--literal-pathspecs', ...command, '--pathspec-from-file=-', '--pathspec-file-nul'],
      {
        input: paths.join('\0'),
        detached: true,
      },
    );
  await onPaths(added, 'rm', '--quiet', '--cached', '--force', '--ignore-unmatch');
  await onPaths(changed, 'checkout', '--quiet', from);
  return added.length + changed.length;
}

/** Whether a path has changed since the move began, and holds no more than the start of what git meant to write. */
async function wasWritten(
  checkout: string,
  path: string,
  isNew: boolean,
  { to, started_at }: Move,
): Promise<boolean> {
  const file = join(checkout, path);
  const stats = ifPresent(() => lstatSync(file));
  if (!stats || stats.isDirectory())
    return !isNew && (ifPresent(() => statSync(dirname(file)))?.ctimeMs ?? started_at) >= started_at;
  if (stats.ctimeMs < started_at) return false;
  const meant = await tryGit(checkout, ['cat-file', '--filters', `${to}:${path}`], { encoding: 'latin1' });
  const found = stats.isSymbolicLink() ? readlinkSync(file, 'latin1') : readFileSync(file, 'latin1');
  return meant.stdout.startsWith(found);
}
