import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type Call, pathFrom, UNKNOWN } from './call.ts';

/** What a call prints, for the few programs that agents use to build messages and paths. */
export function outputOf(call: Call): string {
  const { program, args, directory, stdin, written } = call;
  switch (program) {
    case 'echo':
      return echoed(args);
    case 'printf':
      return printed(args[0] === '--' ? args.slice(1) : args);
    case 'cat':
      return (args.length > 0 ? args : ['-'])
        .map((file) => (file === '-' ? stdin : written.get(pathFrom(directory, file) ?? '')) ?? UNKNOWN)
        .join('');
    case 'pwd':
      return `${directory ?? UNKNOWN}\n`;
    case 'mktemp':
      return args.every((arg) => /^-[dqut]+$/.test(arg)) || args.includes('-t')
        ? join(tmpdir(), 'tmp.made')
        : temporaryName(args);
    case 'find':
      return namesFound(args).join('\n');
    case 'git':
      return args.join(' ') === 'rev-parse --show-toplevel' ? topOf(directory) : UNKNOWN;
    case 'cd':
    case 'true':
    case '':
      return '';
    default:
      return UNKNOWN;
  }
}

function unescaped(text: string): string {
  return text.replace(/\\([nt\\])/g, (_, letter: string) => ({ n: '\n', t: '\t' })[letter] ?? letter);
}

function echoed(args: string[]): string {
  const flags = /^-[neE]+$/.test(args[0] ?? '') ? (args[0] ?? '') : '';
  const text = args.slice(flags ? 1 : 0).join(' ');
  return (flags.includes('e') ? unescaped(text) : text) + (flags.includes('n') ? '' : '\n');
}

function printed([format = '', ...values]: string[]): string {
  if (format.startsWith('-') || /%[^s%]/.test(format.replaceAll('%%', ''))) return UNKNOWN;
  let text = '';
  let left: number;
  do {
    left = values.length;
    text += unescaped(format).replace(/%[s%]/g, (code) => (code === '%%' ? '%' : (values.shift() ?? '')));
  } while (values.length > 0 && values.length < left);
  return text;
}

function temporaryName(args: string[]): string {
  const operands = args.filter((arg) => !arg.startsWith('-'));
  return operands.length === 1 && operands[0]?.endsWith('XXX') ? operands[0] : UNKNOWN;
}

/** Paths that stand for what `find` would match: each `-name` under each starting point. */
export function namesFound(args: string[]): string[] {
  const firstTest = args.findIndex((arg) => /^[-(!]/.test(arg));
  const starts = firstTest === 0 ? ['.'] : args.slice(0, firstTest < 0 ? undefined : firstTest);
  const names = args.filter(
    (_, index) => args[index - 1] === '-name' && !/^(!|-not)$/.test(args[index - 2] ?? ''),
  );
  return starts.flatMap((start) => (names.length > 0 ? names : [UNKNOWN]).map((name) => `${start}/${name}`));
}

function topOf(directory: string | undefined): string {
  if (!directory || directory === '/') return UNKNOWN;
  return existsSync(join(directory, '.git')) ? directory : topOf(dirname(directory));
}
