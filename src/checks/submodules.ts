import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readConfig } from '../git/config.ts';
import { remoteUrls } from '../git/remotes.ts';
import type { Repository } from '../git/repository.ts';
import { gitFolderOf } from '../git/worktrees.ts';
import { eraseAll, readText } from '../host/files.ts';
import { digest } from '../store/digest.ts';
import { writeAtomically } from '../store/write.ts';
import { shellLine } from '../text/shell.ts';
import { pathOf } from './installed.ts';

const UPDATE = ['submodule', 'update', '--init', '--checkout', '--force'];

/**
 * Gives the clean checkout the submodules that a new clone would get. Their clones are kept only while the addresses
 * and the commits stay the same, since an old one may have a commit that its remote has dropped.
 */
export async function checkOutSubmodules(
  repository: Repository,
  checkout: string,
  tracked: string[],
  run: (command: string) => Promise<void>,
): Promise<void> {
  const gitDir = gitFolderOf(checkout);
  if (!gitDir || !existsSync(join(checkout, '.gitmodules'))) return;
  const links = tracked.filter((entry) => entry.startsWith('160000'));
  const settings = await addressesIn(repository, checkout);
  const [stampFile, stamp] = [join(gitDir, 'ad-submodules'), digest(...settings, ...links)];
  if (readText(stampFile) !== stamp)
    for (const path of [
      stampFile,
      join(gitDir, 'modules'),
      ...links.map((link) => join(checkout, pathOf(link))),
    ])
      eraseAll(path);
  // Each by itself, or the settings would reach a nested one of the same name.
  await run(shellLine(['git', ...settings.flatMap((setting) => ['-c', setting]), ...UPDATE]));
  const forEach = (...words: string[]) => shellLine(['git', 'submodule', '--quiet', 'foreach', ...words]);
  // Earlier tests may have written to their files.
  await run(
    `${forEach('git', ...UPDATE, '--recursive')} && ${forEach('--recursive', 'git clean --quiet -ffdx')}`,
  );
  writeAtomically(stampFile, stamp, { fsync: false });
}

/** As `.gitmodules` has them. git would go by the repository's own settings, which every worktree shares and may change. */
async function addressesIn({ root }: Repository, checkout: string): Promise<string[]> {
  const [listed, remotes] = await Promise.all([
    readConfig(checkout, '^submodule\\..*\\.url$', '--file=.gitmodules'),
    remoteUrls(checkout),
  ]);
  const origin = remotes.get('origin') ?? [...remotes.values()][0] ?? root;
  return listed.flatMap(([key, url]) => [
    `${key}=${resolveUrl(origin, url)}`,
    `${key.replace(/url$/, 'active')}=true`,
  ]);
}

function resolveUrl(base: string, url: string): string {
  const [, step, rest = ''] = /^(\.\.?)\/(.*)/.exec(url) ?? [];
  if (!step) return url;
  const from = step === '.' ? base : base.replace(/\/?[^/:]+\/?$/, '');
  return /^\.\.?\//.test(rest) ? resolveUrl(from, rest) : `${from.replace(/[^/:]$/, '$&/')}${rest}`;
}
