import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { writeNotices } from './notices.ts';

/** Each of these also gets a bundle without the other commands, which starts in about half the time. */
const HURRIED = ['ls', 'status', 'pick', 'next', 'new', 'gate', 'hook', 'watch', 'peek'];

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

/** Keeps the code of `ad ls --git` out of a hurried bundle. The path is as seen from bin/ad.cjs. */
const outlookApart: Plugin = {
  name: 'outlook apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/outlook\/outlook\.ts$/ }, () => ({
      path: '../dist/outlook.cjs',
      external: true,
    })),
};

const SHARED = {
  bundle: true,
  minify: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  supported: { 'dynamic-import': false },
  define: { 'import.meta.dirname': '__dirname' },
  logLevel: 'warning',
} satisfies BuildOptions;

/** Compiles every function now, where V8 would wait for its first call. */
function compiled(file: string): Buffer {
  setFlagsFromString('--no-lazy');
  const script = new Script(readFileSync(file, 'utf8'));
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

async function bundle(name: string, plugins: Plugin[] = []): Promise<void> {
  await build({
    ...SHARED,
    entryPoints: ['src/cli/main.ts'],
    outfile: `dist/${name}.js`,
    // bin/ad.cjs calls the bundle as a function.
    banner: { js: '(function (require, __dirname, __filename) {' },
    footer: { js: '})' },
    plugins,
  });
  writeFileSync(`dist/${name}.cache`, compiled(`dist/${name}.js`));
}

rmSync('dist', { recursive: true, force: true });
await Promise.all(HURRIED.map((command) => bundle(command, [only(command), outlookApart])));
await build({ ...SHARED, entryPoints: ['src/tasks/outlook/outlook.ts'], outfile: 'dist/outlook.cjs' });
// The renderer can only be imported, and a bundle can only require. This module joins the two.
writeFileSync('dist/renderer.mjs', "export { renderMermaidASCII } from 'beautiful-mermaid';\n");
copyFileSync('node_modules/mermaid/dist/mermaid.min.js', 'dist/mermaid.min.js');
await writeNotices(SHARED);
// Last, because its presence means that the build is whole.
await bundle('main');
