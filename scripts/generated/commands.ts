import { type Argument, type Command, Help, type Option } from 'commander';
import { examplesOf, isShared, REF, REF_OR_HERE } from '../../src/cli/define.ts';
import { loadProgram } from '../../src/cli/program.ts';

const CONVENTIONS = `## Conventions

### Refs

A \`ref\` is a task's name, \`repo/name\`, a branch, or a session's id or the start of one. An exact name wins, and an ambiguous one is an error that lists the matches. Left out, it means the task of the current directory, unless the command says otherwise.

### Output and exit codes

Results go to stdout; progress and errors go to stderr. Colour follows the terminal and \`NO_COLOR\`. \`--json\` prints the result as JSON, and a later release may add fields but keeps those that exist. \`AD_DEBUG=1\` adds a stack trace to an error.

| Exit code | Meaning |
| --- | --- |
| 0 | Success |
| 1 | A failure or a refusal |
| 2 | Misuse, such as an unknown flag |

[\`ad wait\`](#ad-wait) and \`ad send --wait\` have more codes, and [\`ad edit\`](#ad-edit) returns the editor's.

### Prompts

With a terminal, what is missing is asked for. Without one nothing prompts, and a confirmation counts as declined. Every command takes \`-y\` or \`--yes\`, which answers confirmations. It never accepts a repository's commands in passing: that takes a prompt or [\`ad trust\`](#ad-trust).

### Limits

| What | At most | Beyond that |
| --- | --- | --- |
| A name | 100 characters | Refused |
| A prompt, or text sent to an agent | 1 MiB | Refused |
| A command that a gate judges | 1 MiB | Denied |
| A hook's payload | 16 MiB | Dropped |`;

const program = await loadProgram();
const help = new Help();

export function files(): Record<string, string> {
  const headings = [...new Set(program.commands.map((command) => command.helpGroup()))];
  const groups = headings.map((heading) => ({
    title: heading.replace(/:$/, ''),
    commands: program.commands.filter((command) => command.helpGroup() === heading),
  }));
  const blocks = [
    '<!-- Written by `npm run gen` from scripts/generated/commands.ts and src/cli/commands/. -->',
    '# Commands',
    '`ad <command> --help` prints the same flags and examples.',
    table(
      ['For', 'Commands'],
      groups.map(({ title, commands }) => [title, commands.map(link).join(', ')]),
    ),
    CONVENTIONS,
    ...groups.flatMap(({ title, commands }) => [`## ${title}`, ...commands.flatMap(section)]),
  ];
  return { 'docs/commands.md': `${blocks.join('\n\n')}\n` };
}

function link(command: Command): string {
  return `[${command.name()}](#ad-${command.name()})`;
}

function section(command: Command): string[] {
  const rows = [
    ...command.registeredArguments.map(argumentRow),
    ...help
      .visibleOptions(command)
      .filter((option) => !isShared(option))
      .map(optionRow),
  ];
  return [
    `### ad ${command.name()}`,
    `\`${help.commandUsage(command)}\``,
    prose(command.description()).replace(/\.?$/, '.'),
    ...(rows.length > 0 ? [table(['Argument or flag', 'Meaning'], rows)] : []),
    ['```sh', ...examplesOf(command), '```'].join('\n'),
  ];
}

function argumentRow(argument: Argument): string[] {
  const meaning = prose(help.argumentDescription(argument))
    .replace(REF_OR_HERE, REF)
    .replace(REF, 'a [ref](#refs)');
  return [`\`${argument.name()}${argument.variadic ? '...' : ''}\``, meaning];
}

function optionRow(option: Option): string[] {
  return [`\`${option.flags}\``, prose(help.optionDescription(option))];
}

/** Help text as Markdown: what it quotes, and its flags, variables and placeholders, become code. */
function prose(text: string): string {
  return text.replace(/"([^"]+)"|--[a-z][\w-]*|\$[A-Z_]+|<[\w-]+>/g, (all, quoted) => `\`${quoted ?? all}\``);
}

function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}
