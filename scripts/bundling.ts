import { basename } from 'node:path';
import type { Plugin } from 'esbuild';

/** Keeps those of the files that `cli/main.ts` can load whose name is wanted. */
export function only(isWanted: (name: string) => boolean): Plugin {
  return {
    name: 'only some commands',
    setup: (bundler) =>
      bundler.onResolve({ filter: /./ }, ({ path, importer, kind }) =>
        kind === 'dynamic-import' && importer.endsWith('cli/main.ts') && !isWanted(basename(path, '.ts'))
          ? { external: true }
          : undefined,
      ),
  };
}

/** Packages that take milliseconds to load and that most runs never call, each with the part of it that is used. */
export const ON_FIRST_CALL: Record<string, string> = {
  'write-file-atomic': 'export default { sync: (...args) => real().sync(...args) }',
  'fast-string-width': 'export default (...args) => real().default(...args)',
  semver: 'export default { valid: (...args) => real().valid(...args) }',
  'js-yaml': 'export const load = (...args) => real().load(...args)',
  execa: 'export const execa = (...args) => real().execa(...args)',
  'simple-git': 'export const simpleGit = (...args) => real().simpleGit(...args)',
};

/** Packages that few commands import. In the bundle, their compiled code would be loaded by all. */
export const ON_IMPORT = ['@clack/prompts', 'chokidar', 'highlight.js/lib/common', 'listr2', 'marked'];

export const fileOf = (name: string): string => `dist/${name.replaceAll('/', '-')}.cjs`;

/** Each of those is a file of its own in dist/. */
export const packagesApart: Plugin = {
  name: 'packages apart',
  setup(bundler) {
    const filter = new RegExp(`^(${Object.keys(ON_FIRST_CALL).join('|')})$`);
    // The path is as seen from bin/ad.cjs.
    bundler.onResolve({ filter: new RegExp(`^(${ON_IMPORT.join('|')})$`) }, ({ path }) => ({
      path: `../${fileOf(path)}`,
      external: true,
    }));
    bundler.onResolve({ filter }, ({ path }) => ({ path, namespace: 'deferred' }));
    bundler.onResolve({ filter: /./, namespace: 'deferred' }, ({ path }) => ({ path, external: true }));
    bundler.onLoad({ filter, namespace: 'deferred' }, ({ path }) => ({
      contents: `let loaded; const real = () => (loaded ??= require('../${fileOf(path)}')); ${ON_FIRST_CALL[path]}`,
    }));
  },
};
