import { Command } from 'commander';

export const REF = 'a task, repo/task, a branch, or a session id or its start';

/** Every command has a summary and at least one example. */
export function define(name: string, summary: string, ...examples: [string, ...string[]]): Command {
  return new Command(name)
    .description(summary)
    .option('-y, --yes', 'answer yes to confirmations')
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}
