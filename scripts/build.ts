import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build, type Plugin } from 'esbuild';

/** Each of these also gets a bundle without the other commands, which starts in about half the time. */
const HURRIED = ['ls', 'status', 'pick', 'next', 'new', 'gate', 'hook', 'watch'];

function only(command: string): Plugin {
  return {
    name: 'only one command',
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\.\/(commands|internal)\// }, ({ path, importer }) =>
        basename(path, '.ts') === command || importer.includes('node_modules')
          ? undefined
          : { external: true },
      ),
  };
}

/** Compiles every function now, where V8 would wait for its first call. */
function compiled(file: string): Buffer {
  setFlagsFromString('--no-lazy');
  const script = new Script(readFileSync(file, 'utf8'));
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

async function bundle(name: string, plugins: Plugin[] = []): Promise<void> {
  await build({
    entryPoints: ['src/cli/main.ts'],
    outfile: `dist/${name}.js`,
    bundle: true,
    minify: true,
    // bin/ad.cjs calls the bundle as a function.
    format: 'cjs',
    banner: { js: '(function (require, __dirname, __filename) {' },
    footer: { js: '})' },
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    supported: { 'dynamic-import': false },
    define: { 'import.meta.dirname': '__dirname' },
    logLevel: 'warning',
    plugins,
  });
  writeFileSync(`dist/${name}.cache`, compiled(`dist/${name}.js`));
}

rmSync('dist', { recursive: true, force: true });
await Promise.all(HURRIED.map((command) => bundle(command, [only(command)])));
// Last, because its presence means that the build is whole.
await bundle('main');
