import { type Call, pathFrom, UNKNOWN } from './call.ts';
import { namesFound } from './output.ts';

interface Wrapper {
  /** Its options that take the next word as their value. */
  valued?: RegExp;
  /** Those with which it runs nothing. */
  inert?: RegExp;
  /** Operands that come before the command. */
  skip?: number;
  /** Its options that change directory. */
  chdir?: RegExp;
}

/** Programs that run the rest of their arguments as a command. */
const WRAPPERS = new Map<string, Wrapper>([
  ['env', { valued: /^(-[uCS]|--(unset|chdir|split-string))$/, chdir: /^(-C|--chdir)$/ }],
  ['sudo', { valued: /^(-[ugphCDRTU]|--(user|group|chdir))$/, chdir: /^(-D|--chdir)$/, inert: /^-[lv]$/ }],
  ['doas', { valued: /^-[uC]$/ }],
  ['command', { inert: /^-p?[vV]$/ }],
  ['exec', { valued: /^-a$/ }],
  ['time', { valued: /^-[fo]$/ }],
  ['nice', { valued: /^(-n|--adjustment)$/ }],
  ['ionice', { valued: /^-[cn]$/ }],
  ['stdbuf', { valued: /^-[ioe]$/ }],
  ['timeout', { valued: /^(-[sk]|--(signal|kill-after))$/, skip: 1 }],
  ['flock', { valued: /^-[wE]$/, skip: 1 }],
  ['xargs', { valued: /^(-[IndPLEsa]|--(max-args|max-procs|delimiter))$/ }],
  ['npx', { valued: /^(-p|--package)$/ }],
  ...['builtin', 'nohup', 'setsid', 'caffeinate', 'noglob', 'cross-env'].map(
    (name) => [name, {}] as [string, Wrapper],
  ),
]);

export function withWords(call: Call, [name = '', ...args]: string[]): Call {
  return { ...call, program: name.slice(name.lastIndexOf('/') + 1), args };
}

/** The calls that a wrapper makes; nothing if this is no wrapper. */
export function unwrap(call: Call): Call[] | undefined {
  if (call.program === 'find') return execsOfFind(call);
  const wrapper = WRAPPERS.get(call.program);
  if (!wrapper) return undefined;
  const words = [...call.args];
  const env = new Map(call.env);
  let { directory } = call;
  let placeholder: string | undefined;
  for (let word = words[0]; word !== undefined && /^(-|\w+=)/.test(word); word = words[0]) {
    words.shift();
    const [name = '', ...inline] = word.split('=');
    if (wrapper.inert?.test(word)) return [];
    if (!word.startsWith('-')) env.set(name, inline.join('='));
    const value =
      inline.length > 0 ? inline.join('=') : wrapper.valued?.test(name) ? words.shift() : undefined;
    if (wrapper.chdir?.test(name)) directory = pathFrom(directory, value);
    if (call.program === 'xargs' && name.startsWith('-I')) placeholder = value ?? name.slice(2);
    if (call.program === 'env' && /^(-S|--split-string)$/.test(name))
      words.unshift(...(value ?? '').split(/\s+/));
  }
  const command = words.slice(wrapper.skip ?? 0);
  const inner = { ...call, env, directory };
  if (call.program !== 'xargs') return [withWords(inner, command)];
  const items = (call.stdin ?? UNKNOWN).split(/\s+/).filter(Boolean);
  if (!placeholder) return [withWords({ ...inner, stdin: undefined }, [...command, ...items])];
  return items.map((item) =>
    withWords(
      inner,
      command.map((word) => word.replaceAll(placeholder, () => item)),
    ),
  );
}

function execsOfFind(call: Call): Call[] | undefined {
  const starts = call.args.flatMap((arg, index) => (/^-(exec|ok)(dir)?$/.test(arg) ? index + 1 : []));
  if (starts.length === 0) return undefined;
  return starts.flatMap((start) => {
    const rest = call.args.slice(start);
    const end = rest.findIndex((arg) => arg === ';' || arg === '+');
    const command = end < 0 ? rest : rest.slice(0, end);
    return namesFound(call.args).map((found) =>
      withWords(
        call,
        command.map((word) => word.replaceAll('{}', () => found)),
      ),
    );
  });
}

/** The script that a shell is given to run, with its positional parameters. */
export function scriptOfShell({
  program,
  args,
  stdin,
}: Call): { text: string; positional: string[] } | undefined {
  if (!/^(ba|da|z|k|a)?sh$/.test(program)) return undefined;
  let index = 0;
  let flags = '';
  for (let arg = args[0]; arg !== undefined && /^[-+]/.test(arg); arg = args[++index]) {
    if (!arg.startsWith('--')) flags += arg;
    if (/^([-+][a-z]*[oO]|--rcfile|--init-file)$/.test(arg)) index++;
  }
  if (flags.includes('n')) return undefined;
  if (flags.includes('c')) return { text: args[index] ?? '', positional: args.slice(index + 2) };
  const readsStdin = index >= args.length || flags.includes('s');
  return readsStdin && stdin !== undefined ? { text: stdin, positional: args.slice(index) } : undefined;
}
