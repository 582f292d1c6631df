import { type Command, Option } from 'commander';
import { open } from '../../app/focus.ts';
import { list } from '../../app/list.ts';
import { newTasks } from '../../app/new.ts';
import { offerWiring } from '../../app/wiring.ts';
import { rowAsJson } from '../../board/json.ts';
import { showPane } from '../../tmux/focus.ts';
import { carefully, commandContext, type SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { readInput, wholeNumber, wholeNumberOrZero } from '../input.ts';
import { note, print, printJson } from '../output.ts';

type Options = SharedOptions &
  Parameters<typeof newTasks>[1] & { promptFile?: string; from?: string; detach?: boolean };

export const newCommand = define(
  'new',
  'Give a task its own branch, worktree, window and agent',
  'ad new -p "Add a login form"',
  'ad new feature login -p "Add a login form"',
  'ad new fix "Crash on save" --detach -- --permission-mode plan',
  'ad new --pr 12',
  'ad new --from todo.md --auto',
  'ad new --fork login -p "Try it with cookies"',
  'ad new search -a claude,codex -p "Add a search box"',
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
  .option(
    '-a, --agent <name>',
    'the agent to start, or several with commas as rivals; left out, the setting, else the first one on PATH',
  )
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
  .option('--queue', 'record it, and start it when a place is free')
  .option(
    '--after <ref>',
    'queue it until that task has landed; may be repeated',
    (ref: string, refs: string[] = []) => [...refs, ref],
  )
  .addOption(
    new Option('--from <file>', 'queue a task for each open item of a Markdown list; - is stdin').conflicts([
      'issue',
      'branch',
      'pr',
    ]),
  )
  .addOption(
    new Option('--issue <number>', 'take the name and the prompt from a GitHub issue').argParser((text) =>
      wholeNumber(text.replace(/^#/, '')),
    ),
  )
  .option('--auto', 'land it once its first turn has ended, as "ad merge --auto" does')
  .addOption(
    new Option('--fork <ref>', "start from a copy of that task's files and conversation").conflicts([
      'base',
      'branch',
      'pr',
      'after',
    ]),
  )
  .option('--turn <n>', 'with --fork, take the files of that turn', wholeNumberOrZero)
  .addOption(
    new Option(
      '--host <name>',
      'run it on that machine; "any" takes the one with most room, or queues it',
    ).conflicts(['branch', 'pr', 'fork']),
  )
  .option('--tries <n>', 'make so many rivals, each with the same prompt', wholeNumber)
  .option('--model <model>', "the agent's model")
  .option('--effort <level>', "the agent's reasoning effort")
  .option('--no-skill', "do not invoke the kind's skill")
  .option('--no-setup', 'skip submodules, the set-up and extra panes')
  .option('-d, --detach', 'do not go to its window')
  .option('--json', "print the task's row as JSON; for a list or for rivals, an array")
  .action(create);

async function create(_kind: unknown, _name: unknown, options: Options, command: Command): Promise<void> {
  const { own: words, passed: agentArguments } = splitOperands(command);
  const prompt = options.promptFile === undefined ? options.prompt : await readInput(options.promptFile);
  const from =
    options.from === undefined ? undefined : { file: options.from, text: await readInput(options.from) };
  const tasks = await carefully(newTasks, { ...options, words, agentArguments, prompt, list: from }, options);
  if (options.json) {
    const rows = new Map((await list(commandContext(options), {})).map((row) => [row.key, rowAsJson(row)]));
    const shown = tasks.map(({ id, name, branch, directory }) => rows.get(id) ?? { name, branch, directory });
    printJson(from || tasks.length > 1 ? shown : shown[0]);
  } else
    for (const { name, branch, directory, host, queued } of tasks)
      print(
        queued ? `${name} is queued` : `${name} is on ${branch} ${host ? `at ${host}` : `in ${directory}`}`,
      );

  const [first] = tasks;
  if (!first) note('There is nothing new to queue.');
  if (first?.host && !first.queued && !options.detach) await carefully(open, { ref: first.id }, options);
  if (!first?.window) return;
  await offerWiring(commandContext(options), first.window);
  if (!options.detach && !first.queued) await showPane(first.window.socket, first.window.pane);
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
