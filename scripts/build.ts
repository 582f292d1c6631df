import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { mergeStatusApart, ON_FIRST_CALL, onFirstCall, only } from './bundling.ts';
import { writeNotices } from './notices.ts';

const { compile }: { compile(source: string): Buffer } = createRequire(import.meta.url)(
  '../bin/compiled.cjs',
);

/** Each of these also gets a bundle without the other commands, which starts in about half the time. */
const HURRIED = ['ls', 'status', 'pick', 'next', 'new', 'peek'];
const HURRIED_INTERNAL = ['gate', 'hook', 'seen', 'watch'];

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

async function bundle(name: string, plugins: Plugin[] = []): Promise<void> {
  await build({
    ...SHARED,
    entryPoints: ['src/cli/main.ts'],
    outfile: `dist/${name}.js`,
    // bin/ad.cjs calls the bundle as a function.
    banner: { js: '(function (require, __dirname, __filename) {' },
    footer: { js: '})' },
    plugins: [...plugins, onFirstCall],
  });
  // The watcher runs under flags of its own, and for long enough to compile what it needs.
  if (name === 'watch') return;
  writeFileSync(
    `dist/${name}.${process.versions.v8}.cache`,
    compile(readFileSync(`dist/${name}.js`, 'utf8')),
  );
}

rmSync('dist', { recursive: true, force: true });
await Promise.all(
  [...HURRIED, ...HURRIED_INTERNAL].map((command) =>
    bundle(command, [only(command, { isInternal: HURRIED_INTERNAL.includes(command) }), mergeStatusApart]),
  ),
);
await build({
  ...SHARED,
  entryPoints: ['src/tasks/merge-status/merge-status.ts'],
  outfile: 'dist/merge-status.cjs',
  plugins: [onFirstCall],
});
for (const name of Object.keys(ON_FIRST_CALL))
  await build({ ...SHARED, entryPoints: [name], outfile: `dist/${name}.cjs` });
// The renderer can only be imported, and a bundle can only require. This module joins the two.
writeFileSync('dist/renderer.mjs', "export { renderMermaidASCII } from 'beautiful-mermaid';\n");
copyFileSync('node_modules/mermaid/dist/mermaid.min.js', 'dist/mermaid.min.js');
await writeNotices(SHARED);
// Last, because its presence means that the build is whole.
await bundle('main');
