import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ts from 'typescript';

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
  'sessions',
  'gates',
  'agents',
  'config',
  'github',
  'git',
  'tmux',
  'completions',
  'store',
  'host',
  'text',
  'errors.ts',
];

const source = process.argv[2] ?? 'src';
const rank = (path: string): number => LAYERS.indexOf(path.split(sep)[0] ?? '');

function faultsIn(file: string): string[] {
  if (rank(file) < 0) return [`${file} is in no known layer`];
  return ts
    .preProcessFile(readFileSync(join(source, file), 'utf8'), true, true)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.') && fileName.endsWith('.ts'))
    .map(({ fileName }) => relative(source, join(source, dirname(file), fileName)))
    .filter((target) => !target.startsWith('..') && rank(target) < rank(file))
    .map((target) => `${file} imports ${target}, which is above it`);
}

const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((file) =>
  file.endsWith('.ts'),
);
const faults = files.length > 0 ? files.flatMap(faultsIn) : [`${source} holds no source`];
console.log(faults.join('\n') || `Imports point downwards in all ${files.length} files.`);
process.exitCode = faults.length > 0 ? 1 : 0;
