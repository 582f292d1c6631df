import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../host/files.ts';

/** Only tools write under these names. `dist`, `build` and `vendor` are missing because people do too. */
const NAMES =
  /(^|\/)(node_modules|__pycache__|\.husky\/_|\.(next|nuxt|turbo|vite|svelte-kit|parcel-cache|tox|nox|(pytest|mypy|ruff)_cache))(\/|$)/;
/** A virtualenv has the first. Cargo and others mark what they can make again with the second. */
const MARKERS = ['pyvenv.cfg', 'CACHEDIR.TAG'];

export function hasRebuildableName(path: string): boolean {
  return NAMES.test(path);
}

/** Whether an ignored path holds only what an install or a build would make again. */
export function isRebuildable(checkout: string, path: string): boolean {
  return hasRebuildableName(path) || MARKERS.some((marker) => existsSync(join(checkout, path, marker)));
}

const OF_A_VIRTUALENV = /^(bin|include|lib|lib64|share|pyvenv\.cfg|CACHEDIR\.TAG|\.gitignore|\.lock)$/;

/** All of a rebuildable folder, unless it is a virtualenv that was made among other files. */
export function rebuildableParts(folder: string): string[] {
  const isMixed =
    existsSync(join(folder, 'pyvenv.cfg')) && !namesIn(folder).every((name) => OF_A_VIRTUALENV.test(name));
  if (!isMixed) return [folder];
  return namesIn(join(folder, 'lib')).map((python) => join(folder, 'lib', python, 'site-packages'));
}
