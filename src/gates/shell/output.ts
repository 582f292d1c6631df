import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type Call, CURRENT_BRANCH, isKnown, pathFrom, SOME_FILES, SOME_REFS, UNKNOWN } from './call.ts';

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
      return args.join(' ') === 'rev-parse --show-toplevel' ? topOf(directory) : listedByGit(args.join(' '));
    case 'ls': {
      const operands = args.filter((arg) => !arg.startsWith('-'));
      const areGlobs = operands.length > 0 && operands.every((operand) => operand.includes('*'));
      return areGlobs ? operands.map(matching).join('\n') : SOME_FILES;
    }
    case 'fd':
      return SOME_FILES;
    case 'cd':
    case 'true':
    case '':
      return '';
    default:
      return filtered(call);
  }
}

function listedByGit(line: string): string {
  if (/--show-current|(--abbrev-ref|symbolic-ref --short) HEAD$/.test(line)) return CURRENT_BRANCH;
  if (/(^| )(ls-files|ls-tree|status|grep|--name-only|--name-status)( |$)/.test(line)) return SOME_FILES;
  return /(^| )(branch|tag|log|describe|rev-\w+|[\w-]+-ref|ls-remote)( |$)/.test(line) ? SOME_REFS : UNKNOWN;
}

/** A filter that only picks lines leaves them as they were. After any other, only their kind is known. */
function filtered({ program, args, stdin = UNKNOWN }: Call): string {
  const searches = /^([ef]?grep|rg)$/.test(program);
  if (searches && args.some((arg) => /^(-[a-zA-Z]*[lL]|--files)/.test(arg))) return SOME_FILES;
  if (!isKnown(stdin) && /^(sort|uniq|head|tail|tac|tee)$/.test(program)) return stdin;
  const picks = searches && !args.some((arg) => /^(-[a-zA-Z]*[orR]|--only)/.test(arg));
  if (!isKnown(stdin) && picks) return stdin;
  return [SOME_FILES, SOME_REFS].find((kind) => stdin.includes(kind)) ?? UNKNOWN;
}

function matching(glob: string): string {
  return glob.replaceAll('*', SOME_FILES);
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
  if (/^-[HLP]$/.test(args[0] ?? '')) return namesFound(args.slice(1));
  const firstTest = args.findIndex((arg) => /^[-(!]/.test(arg));
  const starts = args.slice(0, firstTest < 0 ? undefined : firstTest);
  const names = args.filter(
    (_, index) =>
      /^-i?name$/.test(args[index - 1] ?? '') &&
      !/^(!|-not)$/.test(args[index - 2] ?? '') &&
      args.slice(index + 1, index + 3).join(' ') !== '-prune -o',
  );
  return (starts.length > 0 ? starts : ['.']).flatMap((start) =>
    (names.length > 0 ? names : ['*']).map((name) => `${start}/${matching(name)}`),
  );
}

function topOf(directory: string | undefined): string {
  if (!directory || directory === '/') return UNKNOWN;
  return existsSync(join(directory, '.git')) ? directory : topOf(dirname(directory));
}
