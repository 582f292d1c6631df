import { Command, Help, type Option } from 'commander';

export const REF = 'a task, repo/task, a branch, or a session id or its start';
export const REF_OR_HERE = `${REF}; left out, the task of this directory`;
export const REFS_OR_HERE = 'tasks or sessions; left out, the task of this directory';

const EXAMPLES = new WeakMap<Command, string[]>();

/** Every command has a summary and at least one example. A longer `description` shows only in its own help. */
export function define(name: string, summary: string, ...examples: [string, ...string[]]): Command {
  const command = new Command(name)
    .summary(summary)
    .description(summary)
    .option('-y, --yes', 'answer yes to any confirmation')
    .helpOption('-h, --help', 'show this help')
    .configureHelp({ visibleOptions: ownOptionsFirst })
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
  EXAMPLES.set(command, examples);
  return command;
}

export function examplesOf(command: Command): string[] {
  return EXAMPLES.get(command) ?? [];
}

/** Whether every command has it. */
export function isShared({ long }: Option): boolean {
  return long === '--yes' || long === '--help';
}

function ownOptionsFirst(command: Command): Option[] {
  return new Help().visibleOptions(command).toSorted((a, b) => Number(isShared(a)) - Number(isShared(b)));
}
