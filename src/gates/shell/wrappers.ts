import { type Call, itemsOf, pathFrom, SOME_FILES } from './call.ts';
import { namesFound } from './output.ts';

interface Wrapper {
  /** The subcommand with which it runs something. */
  verb?: RegExp;
  /** Its options that take the next word as their value. */
  valued?: RegExp;
  /** Those with which it runs nothing. */
  inert?: RegExp;
  /** Those that change directory to their value. */
  chdir?: RegExp;
  /** Those whose value is a command for the shell. */
  script?: RegExp;
  /** Operands that come before the command. With `ALL`, it comes only after `--`. */
  skip?: number;
  /** What it has in place of that `--`. */
  starts?: RegExp;
  /** It joins the command's words, and gives them to a shell. */
  joins?: boolean;
  /** It adds items of its input to the command. */
  feeds?: boolean;
}

const ALL = Number.POSITIVE_INFINITY;
const DASH_C = /^(-[a-z]*c|--command)$/;

/** Programs that run some of their arguments as a command on this machine. */
const TABLE: Record<string, Wrapper> = {
  env: { valued: /^(-[uS]|--(unset|split-string))$/, chdir: /^(-C|--chdir)$/ },
  sudo: { valued: /^(-[ugphCRTU]|--(user|group))$/, chdir: /^(-D|--chdir)$/, inert: /^-[lv]$/ },
  doas: { valued: /^-[uC]$/ },
  'su runuser': { valued: /^(-[sgGu]|--(shell|group|user))$/, script: DASH_C, skip: ALL },
  sg: { script: DASH_C, skip: 1, joins: true },
  command: { inert: /^-p?[vV]$/ },
  exec: { valued: /^-a$/ },
  time: { valued: /^-[fo]$/ },
  nice: { valued: /^(-n|--adjustment)$/ },
  ionice: { valued: /^-[cn]$/ },
  'taskset chrt setarch faketime': { skip: 1 },
  stdbuf: { valued: /^-[ioe]$/ },
  'strace ltrace': { valued: /^-[eopsuEP]$/ },
  'timeout gtimeout': { valued: /^(-[sk]|--(signal|kill-after))$/, skip: 1 },
  flock: { valued: /^(-[wE]|--(wait|timeout))$/, script: DASH_C, skip: 1 },
  script: { valued: /^-[EIOBTm]$/, script: DASH_C, skip: 1 },
  watch: { valued: /^(-[a-z]*[nq]|--(interval|equexit))$/, joins: true },
  'entr watchexec': { valued: /^(-[ewif]|--(exts|watch|ignore|filter))$/, joins: true },
  'xvfb-run': { valued: /^-[nsef]$/ },
  'xargs gxargs': {
    valued: /^(-[0rtpx]*[IJndPLEsa]|--(max-(args|procs|chars)|delimiter|arg-file))$/,
    feeds: true,
  },
  parallel: {
    valued: /^(-[IjnNLPad]|--(jobs|max-args|arg-file|delimiter|colsep|halt|joblog|timeout))$/,
    inert: /^--dry-?run$/,
    joins: true,
    feeds: true,
  },
  'npx bunx pnpx': { valued: /^(-p|--package)$/, script: /^(-c|--call)$/ },
  npm: { verb: /^(exec|x)$/, valued: /^(-[pw]|--(package|workspace|prefix))$/, script: /^(-c|--call)$/ },
  'pnpm yarn': {
    verb: /^(exec|dlx)$/,
    valued: /^(-F|--(filter|package)|workspaces?)$/,
    chdir: /^(-C|--dir|--cwd)$/,
    script: /^(-c|--shell-mode)$/,
  },
  'uv poetry pipenv pdm hatch rye pixi conda mamba micromamba': {
    verb: /^run$/,
    valued: /^(-[pnew]|--(with(-\w+)?|python|project|package|extra|group|env-file|name|prefix|environment))$/,
    chdir: /^(-C|--directory|--cwd)$/,
  },
  'bundle asdf rbenv pyenv nodenv fnm opam composer': { verb: /^exec$/ },
  direnv: { verb: /^exec$/, skip: 1 },
  mise: { verb: /^(exec|x)$/, chdir: /^(-C|--cd)$/, script: DASH_C, skip: ALL },
  'nix-shell': { script: /^--(run|command)$/, skip: ALL },
  nix: { starts: /^(-c|--command)$/, skip: ALL },
  tmux: {
    verb: /^(new(-window|-session|w)?|split(-window|w)|run(-shell)?)$/,
    valued: /^-[dP]*[LSfnstelFxy]$/,
    chdir: /^-c$/,
    joins: true,
  },
  dotenv: { valued: /^(-[efv]|run)$/ },
  'builtin nohup setsid caffeinate noglob cross-env busybox toybox chronic unbuffer corepack shx': {},
};

const WRAPPERS = new Map(
  Object.entries(TABLE).flatMap(([names, wrapper]) => names.split(' ').map((name) => [name, wrapper])),
);

export function withWords(call: Call, [name = '', ...args]: string[]): Call {
  return { ...call, program: name.slice(name.lastIndexOf('/') + 1), args };
}

/** The calls that a wrapper makes; nothing if this is no wrapper. */
export function unwrap(call: Call): Call[] | undefined {
  if (call.program === 'find') return actionsOfFind(call);
  if (call.program === 'fd' || call.program === 'fdfind') return actionOfFd(call);
  const operands = call.args.filter((arg) => !arg.startsWith('-'));
  if (/^(rimraf|del-cli)(@.*)?$/.test(call.program))
    return [withWords(call, ['rm', '-r', '--', ...operands])];
  if (call.program === 'concurrently') return operands.map((script) => withWords(call, ['sh', '-c', script]));
  const wrapper = WRAPPERS.get(call.program);
  if (!wrapper) return undefined;
  const words = [...call.args];
  const env = new Map(call.env);
  let { directory } = call;
  let { verb, skip = 0 } = wrapper;
  let placeholder: string | undefined;
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (skip === ALL && (wrapper.starts ?? /^--$/).test(word)) break;
    if (wrapper.inert?.test(word)) return [];
    const [name = '', ...inline] = word.split('=');
    const takesValue = [wrapper.valued, wrapper.chdir, wrapper.script].some((each) => each?.test(name));
    const value = inline.length > 0 ? inline.join('=') : takesValue ? words.shift() : undefined;
    if (wrapper.script?.test(name)) {
      // What follows is the wrapper's own operand, such as su's user, or else more of the script.
      const script = [value, ...(wrapper.skip ? [] : words)].join(' ');
      return [withWords({ ...call, env, directory }, ['sh', '-c', script])];
    }
    if (wrapper.chdir?.test(name)) directory = pathFrom(directory, value);
    const replaces = wrapper.feeds && /^(?:-[0rtpx]*[IJi]|--replace)(.*)/s.exec(name);
    if (replaces) placeholder = value ?? (replaces[1] || '{}');
    if (call.program === 'env' && /^(-S|--split-string)$/.test(name))
      words.unshift(...(value ?? '').split(/\s+/));
    if (word.startsWith('-') || takesValue) continue;
    if (/^\w+=/.test(word)) env.set(name, value ?? '');
    else if (verb && !verb.test(word)) return undefined;
    else if (verb) verb = undefined;
    else if (skip-- <= 0) {
      words.unshift(word);
      break;
    }
  }
  if (verb) return undefined;
  const commands = wrapper.feeds ? fed(words, call, placeholder) : [words];
  const inner = { ...call, env, directory, stdin: wrapper.feeds ? undefined : call.stdin };
  return commands.map((command) => withWords(inner, wrapper.joins ? asScript(command) : command));
}

/** `watch -x sh -c '…'` and `parallel -q sh -c '…'` keep their words apart. */
function asScript(command: string[]): string[] {
  return /^(ba|z)?sh$/.test(command[0] ?? '') ? command : ['sh', '-c', command.join(' ')];
}

/** The commands that xargs or parallel makes of its input. */
function fed(words: string[], { program, stdin }: Call, placeholder: string | undefined): string[][] {
  const end = words.findIndex((word) => /^::::?\+?$/.test(word));
  const command = end < 0 ? words : words.slice(0, end);
  const given = words[end] === ':::' ? words.slice(end + 1).map((word) => word.replace('*', SOME_FILES)) : [];
  const items = given.length > 0 ? given : itemsOf(end < 0 ? stdin : undefined);
  if (program === 'parallel' && command.length === 0)
    return end < 0 ? [[stdin ?? '']] : items.map((item) => [item]);
  const slot =
    placeholder ?? (program === 'parallel' ? /\{[\d./]*\}/.exec(command.join(' '))?.[0] : undefined);
  return slot ? items.map((item) => filledIn(command, slot, item)) : [[...command, ...items]];
}

function filledIn(command: string[], slot: string, item: string): string[] {
  return command.map((word) => word.replaceAll(slot, () => item));
}

function actionsOfFind(call: Call): Call[] | undefined {
  const { args } = call;
  const commands = args.flatMap((arg, index) => {
    if (arg === '-delete' && !args.includes('-empty')) return [['rm', '--', '{}']];
    if (!/^-(exec|ok)(dir)?$/.test(arg)) return [];
    const end = args.findIndex((each, at) => at > index && (each === ';' || each === '+'));
    return [args.slice(index + 1, end < 0 ? undefined : end)];
  });
  if (commands.length === 0) return undefined;
  return commands.flatMap((command) =>
    namesFound(args).map((found) => withWords(call, filledIn(command, '{}', found))),
  );
}

function actionOfFd(call: Call): Call[] | undefined {
  const at = call.args.findIndex((arg) => /^(-[xX]|--exec(-batch)?)$/.test(arg));
  if (at < 0) return undefined;
  const command = call.args.slice(at + 1);
  const slotted = command.some((word) => word.includes('{}')) ? command : [...command, '{}'];
  return [withWords(call, filledIn(slotted, '{}', SOME_FILES))];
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
