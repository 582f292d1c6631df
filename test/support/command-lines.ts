import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadProgram } from '../../src/cli/program.ts';
import { readCommand } from '../../src/gates/shell/read.ts';
import { ROOT } from './sandbox.ts';

/** The real definitions, with nothing left to run and nothing printed. */
export const program = await loadProgram();
for (const command of program.commands) command.action(() => {});
for (const command of [program, ...program.commands])
  command.configureOutput({ writeOut() {}, writeErr() {} });

const INTERNAL = [...readFileSync(join(ROOT, 'src/cli/main.ts'), 'utf8').matchAll(/^ {2}\['(.+?)'/gm)].map(
  ([, name]) => name,
);
const FENCE = /^ *```(\w*)\n([\s\S]*?)^ *```$/gm;

export const withoutCodeBlocks = (markdown) => markdown.replace(FENCE, '');

export const codeBlocks = (markdown) =>
  [...markdown.matchAll(FENCE)].map(([, language, code]) => ({ language, code }));

/** The arguments of each `ad` that a script would run. A `<placeholder>` is a word, not a redirection. */
export function callsIn(script) {
  const { calls } = readCommand(script.replace(/<([a-z][\w-]*)>/g, '$1'), '/');
  return calls.filter((call) => call.program === 'ad').map((call) => call.args);
}

/** What the parser would refuse in a script's calls of `ad`. */
export function faultsInScript(script) {
  return callsIn(script).flatMap((args) => {
    try {
      if (!INTERNAL.includes(args[0])) program.parse(args, { from: 'user' });
      return [];
    } catch (error) {
      return error.exitCode === 0 ? [] : `ad ${args.join(' ')}: ${error.message}`;
    }
  });
}

/** Running text may leave out arguments, so only the command and its flags must exist. */
function faultsInMention([mention, name, rest]) {
  if ([...INTERNAL, 'help'].includes(name)) return [];
  const command = program.commands.find((each) => each.name() === name || each.alias() === name);
  if (!command) return `${mention}: no such command`;
  const known = ['--help', ...command.options.flatMap(({ short, long }) => [short, long])];
  const used = rest.split(' -- ')[0].match(/(?<=[ [])--?[a-z][\w-]*/g) ?? [];
  return used.filter((flag) => !known.includes(flag)).map((flag) => `${mention}: no such flag as ${flag}`);
}

/** Every `ad …` of a Markdown text that the real definitions do not bear out. */
export function faultsInMarkdown(markdown) {
  const scripts = codeBlocks(markdown).flatMap(({ language, code }) =>
    ['sh', 'bash'].includes(language) ? code : (code.match(/(?<=^|^\$ )ad [a-z-].*/gm) ?? []),
  );
  const mentions = [...withoutCodeBlocks(markdown).matchAll(/`ad ([a-z][a-z-]*)([^`\n]*)`/g)];
  return [...scripts.flatMap(faultsInScript), ...mentions.flatMap(faultsInMention)];
}
