import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type BuildOptions, build } from 'esbuild';
import { fileOf, ON_FIRST_CALL, ON_IMPORT, only, packagesApart } from './bundling.ts';
import { writeNotices } from './notices.ts';

const { compile }: { compile(source: string): Buffer } = createRequire(import.meta.url)(
  '../bin/compiled.cjs',
);

/** An agent or git waits for the first two, and the third stays in memory, so each gets a small bundle. */
const APART = ['gate', 'hook', 'watch'];

const SHARED = {
  bundle: true,
  minify: !process.env.AD_DEBUG,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  supported: { 'dynamic-import': false },
  define: { 'import.meta.dirname': '__dirname' },
  logLevel: 'warning',
} satisfies BuildOptions;

async function bundle(name: string, isWanted: (file: string) => boolean): Promise<void> {
  await build({
    ...SHARED,
    entryPoints: ['src/cli/main.ts'],
    outfile: `dist/${name}.js`,
    // bin/ad.cjs calls the bundle as a function.
    banner: { js: '(function (require, __dirname, __filename) {' },
    footer: { js: '})' },
    plugins: [only(isWanted), packagesApart],
  });
  // esbuild leaves other characters in regular expressions, and with one of them Node takes longer to read the whole file.
  const source = readFileSync(`dist/${name}.js`, 'utf8').replace(
    /[^\0-\x7f]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  writeFileSync(`dist/${name}.js`, source);
  // The watcher runs under flags of its own, and for long enough to compile what it needs.
  if (name === 'watch') return;
  writeFileSync(`dist/${name}.${process.versions.v8}.cache`, compile(source));
}

rmSync('dist', { recursive: true, force: true });
await Promise.all(APART.map((command) => bundle(command, (file) => file === command)));
for (const name of [...Object.keys(ON_FIRST_CALL), ...ON_IMPORT])
  await build({ ...SHARED, entryPoints: [name], outfile: fileOf(name) });
// The renderer can only be imported, and a bundle can only require. This module joins the two.
writeFileSync('dist/renderer.mjs', "export { renderMermaidASCII } from 'beautiful-mermaid';\n");
copyFileSync('node_modules/mermaid/dist/mermaid.min.js', 'dist/mermaid.min.js');
await writeNotices(SHARED);
// Last, because its presence means that the build is whole.
await bundle('main', (file) => !APART.includes(file));
