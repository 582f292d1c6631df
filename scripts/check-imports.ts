import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ts from 'typescript';
import manifest from '../package.json';

/** A folder of src/ may import only from those after it. */
const LAYERS = [
  'cli',
  'doctor',
  'demo',
  'setup',
  'picker',
  'watcher',
  'app',
  'board',
  'tasks',
  'hosts',
  'sessions',
  'gates',
  'checks',
  'checkouts',
  'agents',
  'config',
  'github',
  'git',
  'tmux',
  'ssh',
  'completions',
  'store',
  'host',
  'text',
  'errors.ts',
];

const source = process.argv[2] ?? 'src';
const rank = (path: string): number => LAYERS.indexOf(path.split(sep)[0] ?? '');

function importsOf(file: string): string[] {
  const { importedFiles } = ts.preProcessFile(readFileSync(join(source, file), 'utf8'));
  return importedFiles.map(({ fileName }) => fileName);
}

/** A library is bundled wherever it is listed, but an audit of the package sees only `dependencies`. */
function unlistedIn(file: string): string[] {
  return importsOf(file)
    .flatMap((name) => /^(?!node:)(@[^/]+\/)?\w[^/]*/.exec(name)?.[0] ?? [])
    .filter((name) => !(name in manifest.dependencies))
    .map((name) => `${file} imports ${name}, which is not among the dependencies`);
}

function faultsIn(file: string): string[] {
  if (rank(file) < 0) return [`${file} is in no known layer`];
  return importsOf(file)
    .filter((name) => name.startsWith('.') && name.endsWith('.ts'))
    .map((name) => relative(source, join(source, dirname(file), name)))
    .filter((target) => !target.startsWith('..') && rank(target) < rank(file))
    .map((target) => `${file} imports ${target}, which is above it`);
}

/** Below the CLI, what the process was given comes from `caller()`, since one process may serve several. */
function processReadsIn(file: string): string[] {
  if (rank(file) === 0 || /^(host.caller|text.colours)\.ts$/.test(file)) return [];
  const read = /process\.(env|cwd|chdir|argv)\b|\bhomedir\b/.exec(
    readFileSync(join(source, file), 'utf8'),
  )?.[0];
  return read ? [`${file} uses ${read}, and must ask caller()`] : [];
}

const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((file) =>
  file.endsWith('.ts'),
);
const faults =
  files.length > 0
    ? [faultsIn, processReadsIn, unlistedIn].flatMap((check) => files.flatMap(check))
    : [`${source} holds no source`];
console.log(faults.join('\n') || `Imports point downwards in all ${files.length} files.`);
process.exitCode = faults.length > 0 ? 1 : 0;
