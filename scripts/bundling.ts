import { basename } from 'node:path';
import type { Plugin } from 'esbuild';

/** Leaves out every other command, and for an internal one the argument parser too. */
export function only(command: string, { isInternal }: { isInternal: boolean }): Plugin {
  const others = isInternal ? /^\.\/(internal\/|program\.ts)/ : /^\.\/(commands|internal)\//;
  return {
    name: 'only one command',
    setup: (bundler) =>
      bundler.onResolve({ filter: others }, ({ path, importer }) =>
        basename(path, '.ts') === command || importer.includes('node_modules')
          ? undefined
          : { external: true },
      ),
  };
}

/** Keeps the code of `ad ls --git` out of a hurried bundle. The path is as seen from bin/ad.cjs. */
export const mergeStatusApart: Plugin = {
  name: 'merge status apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/merge-status\/merge-status\.ts$/ }, () => ({
      path: '../dist/merge-status.cjs',
      external: true,
    })),
};

/** Packages that take milliseconds to load and that most runs never call, each with the part of it that is used. */
export const ON_FIRST_CALL: Record<string, string> = {
  'write-file-atomic': 'export default { sync: (...args) => real().sync(...args) }',
  'fast-string-width': 'export default (...args) => real().default(...args)',
  semver: 'export default { valid: (...args) => real().valid(...args) }',
  execa: 'export const execa = (...args) => real().execa(...args)',
  'simple-git': 'export const simpleGit = (...args) => real().simpleGit(...args)',
};

/** Each of those is a file of its own in dist/. */
export const onFirstCall: Plugin = {
  name: 'on first call',
  setup(bundler) {
    const filter = new RegExp(`^(${Object.keys(ON_FIRST_CALL).join('|')})$`);
    bundler.onResolve({ filter }, ({ path }) => ({ path, namespace: 'deferred' }));
    bundler.onResolve({ filter: /./, namespace: 'deferred' }, ({ path }) => ({ path, external: true }));
    bundler.onLoad({ filter, namespace: 'deferred' }, ({ path }) => ({
      contents: `let loaded; const real = () => (loaded ??= require('../dist/${path}.cjs')); ${ON_FIRST_CALL[path]}`,
    }));
  },
};
