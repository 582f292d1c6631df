import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../host/files.ts';
import { homeWord } from '../host/home.ts';
import { shipped } from '../host/installation.ts';
import { assetPath } from '../store/installed-assets.ts';
import { launcherPath } from '../store/launcher.ts';
import { statePath } from '../store/paths.ts';
import { isRetired } from './retired.ts';

export const renewal = (): string => `Renew ad's own files in ${homeWord(statePath())}`;

/** Whether a copy has all of a file or folder, as it is now. */
export function isCopyOf(source: string, copy: string): boolean {
  if (!statSync(source).isDirectory()) return readText(copy) === readText(source);
  return readdirSync(source).every((name) => isCopyOf(join(source, name), join(copy, name)));
}

export function hasLauncher(): boolean {
  return readText(launcherPath()) !== undefined && !isRetired();
}

/** Whether the state folder has this installation's copy of something. */
export function isShared(...path: string[]): boolean {
  return isCopyOf(shipped(...path), assetPath(...path));
}
