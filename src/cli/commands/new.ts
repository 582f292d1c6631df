import { type Command, Option } from 'commander';
import { list } from '../../app/list.ts';
import { newTask } from '../../app/new.ts';
import { offerWiring } from '../../app/wiring.ts';
import { rowAsJson } from '../../board/json.ts';
import { showPane } from '../../tmux/focus.ts';
import { carefully, commandContext, type SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { readInput } from '../input.ts';
import { print, printJson } from '../output.ts';

type Options = SharedOptions & Parameters<typeof newTask>[1] & { promptFile?: string; detach?: boolean };

export const newCommand = define(
  'new',
  'Give a task its own branch, worktree, window and agent',
  'ad new -p "Add a login form"',
  'ad new feature login -p "Add a login form"',
  'ad new fix "Crash on save" --detach -- --permission-mode plan',
  'ad new --pr 12',
)
  .usage('[options] [kind] [name] [-- agent arguments]')
  .argument('[kind]', 'feature (the default), fix, chore, refactor, investigate, rca, or one of your own')
  .argument(
    '[name]',
    '"Crash on save" becomes crash-on-save; left out, it is taken from the prompt, or asked for',
  )
  .allowExcessArguments()
  .option('-p, --prompt <text>', "the agent's first prompt")
  .addOption(
    new Option('--prompt-file <file>', 'read the prompt from a file; - is stdin').conflicts('prompt'),
  )
  .option('-a, --agent <name>', 'the agent to start; left out, the setting, else the first one on PATH')
  .option(
    '--base <branch>',
    'the branch or the task to start from and land on; left out, the setting, else the default branch',
  )
  .option('--branch <branch>', 'work on an existing branch, local or remote; the name may be left out')
  .addOption(
    new Option('--pr <number>', "work on a pull request's branch; the name may be left out").conflicts([
      'branch',
      'base',
    ]),
  )
  .option('--model <model>', "the agent's model")
  .option('--effort <level>', "the agent's reasoning effort")
  .option('--no-skill', "do not invoke the kind's skill")
  .option('--no-setup', 'skip submodules, the set-up and extra panes')
  .option('-d, --detach', 'do not go to its window')
  .option('--json', "print the task's row as JSON")
  .action(create);

async function create(_kind: unknown, _name: unknown, options: Options, command: Command): Promise<void> {
  const { own: words, passed: agentArguments } = splitOperands(command);
  const prompt = options.promptFile === undefined ? options.prompt : await readInput(options.promptFile);
  const task = await carefully(newTask, { ...options, words, agentArguments, prompt }, options);
  const row = options.json && (await list(commandContext(options), {})).find(({ key }) => key === task.id);
  if (row) printJson(rowAsJson(row));
  else print(`${task.name} is on ${task.branch} in ${task.directory}`);
  await offerWiring(commandContext(options), task);
  if (!options.detach) await showPane(task.socket, task.pane);
}

/** Parts a command's own operands from those after `--`, which commander runs together. */
function splitOperands(command: Command): { own: string[]; passed: string[] } {
  const typed = process.argv.slice(3);
  const takesValue = (word: string | undefined) =>
    command.options.some((option) => option.required && (option.long === word || option.short === word));
  const dashes = typed.findIndex((word, index) => word === '--' && !takesValue(typed[index - 1]));
  const passed = dashes < 0 ? [] : typed.slice(dashes + 1);
  return { own: command.args.slice(0, command.args.length - passed.length), passed };
}
