import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';

const OUTPUT = 'dist/THIRD-PARTY-NOTICES.txt';
const NOTICE_FILE = /^(licen[sc]e|copying|notice|third.party.notices)/i;
/** The build copies this one's own bundle whole. */
const COPIED = ['node_modules/mermaid'];

interface Manifest {
  name: string;
  version: string;
  license: string;
  author?: string | { name: string };
}

/** The folder of each package that the program imports, however indirectly. */
async function bundledPackages(options: BuildOptions): Promise<string[]> {
  const { metafile } = await build({
    ...options,
    entryPoints: ['src/cli/main.ts'],
    minify: false,
    write: false,
    metafile: true,
  });
  return Object.keys(metafile.inputs).flatMap(
    (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  );
}

function noticeOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license, author }: Manifest = JSON.parse(read('package.json'));
  const texts = readdirSync(folder)
    .filter((file) => NOTICE_FILE.test(file))
    .map(read);
  // A few packages have no licence file, and their manifest is all that they say.
  const holder = typeof author === 'object' ? author.name : author;
  return [`${name} ${version} (${license})${holder ? `, by ${holder}` : ''}`, ...texts].join('\n\n');
}

/** Minifying strips the notices that the bundled packages' licences ask us to keep, so they ship in one file. */
export async function writeNotices(options: BuildOptions): Promise<void> {
  const folders = new Set([...(await bundledPackages(options)), ...COPIED]);
  const notices = new Set([...folders].map(noticeOf).sort());
  const heading = 'The files in this folder contain these packages, each under its own licence.';
  writeFileSync(OUTPUT, `${[heading, ...notices].join(`\n\n${'='.repeat(80)}\n`)}\n`);
}
