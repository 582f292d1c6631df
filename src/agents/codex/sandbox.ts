import { existsSync, mkdirSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { type Checkout, repositoryPath } from '../../git/repository.ts';
import { type SettingsFile, settingIn, stringsOf } from '../settings-files.ts';

const WRITTEN_BY_COMMIT = ['objects', 'refs', 'logs', 'reftable', 'lfs'];

/** Opens what a commit and a test pass write to. The shared hooks and config stay closed. */
export function sandboxFlags({ repository, gitDir }: Checkout, config: SettingsFile[]): string[] {
  const passes = repositoryPath(repository, 'passes');
  // Neither could be made from inside the sandbox.
  for (const folder of [passes, join(repository.commonDir, 'logs')]) mkdirSync(folder, { recursive: true });
  const shared = WRITTEN_BY_COMMIT.map((name) => join(repository.commonDir, name)).filter(existsSync);
  const roots = [...shared, gitDir, passes];
  const writable = JSON.stringify([...usersOwnRoots(config), ...roots]);
  return ['-c', `sandbox_workspace_write.writable_roots=${writable}`, ...profileFlags(config, roots)];
}

/** Our setting replaces the user's, so it repeats theirs. */
function usersOwnRoots(config: SettingsFile[]): string[] {
  const { place = '', value } = settingIn(config, 'sandbox_workspace_write', 'writable_roots');
  return stringsOf(value).map((root) =>
    root.startsWith('~') || !isAbsolute(place) ? root : resolve(dirname(place), root),
  );
}

/** A permission profile ignores `writable_roots`. As parts of the workspace, these get what it grants there, and no more. */
function profileFlags(config: SettingsFile[], roots: string[]): string[] {
  const [profile] = stringsOf(settingIn(config, 'default_permissions').value);
  if (profile && !profile.startsWith(':')) {
    const table = roots.map((root) => `${JSON.stringify(root)}=true`).join(',');
    return ['-c', `permissions={${JSON.stringify(profile)}={workspace_roots={${table}}}}`];
  }
  // A built-in profile cannot be added to. With `--add-dir`, Codex refuses to start unless it may write.
  const mayWrite = profile === ':workspace' && settingIn(config, 'sandbox_mode').value !== 'read-only';
  return mayWrite ? roots.flatMap((root) => ['--add-dir', root]) : [];
}
