import { Option } from 'commander';
import { newTask } from '../../app/new.ts';
import { rowAsJson } from '../../board/json.ts';
import { loadBoard } from '../../board/load.ts';
import { showPane } from '../../tmux/focus.ts';
import { define } from '../define.ts';
import { readInput } from '../input.ts';
import { print, printJson, warn } from '../output.ts';
import { splitOperands } from '../passthrough.ts';
import { carefully } from '../steps.ts';
import { offerWiring } from '../wiring.ts';

interface Options {
  prompt?: string;
  promptFile?: string;
  agent?: string;
  base?: string;
  branch?: string;
  pr?: string;
  model?: string;
  effort?: string;
  skill: boolean;
  setup: boolean;
  detach?: boolean;
  json?: boolean;
  yes?: boolean;
}

export const command = define(
  'new',
  'Give a task its own branch, worktree, window and agent',
  'ad new feature login -p "Add a login form"',
  'ad new fix "Crash on save" --detach -- --permission-mode plan',
  'ad new --pr 12',
)
  .usage('[options] [kind] <name> [-- agent arguments]')
  .argument('[kind]', 'feature (the default), fix, chore, refactor, investigate, rca, or one of your own')
  .argument('[name]', '"Crash on save" becomes crash-on-save; left out, it is asked for')
  .allowExcessArguments()
  .option('-p, --prompt <text>', "the agent's first prompt")
  .addOption(
    new Option('--prompt-file <file>', 'read the prompt from a file; - is stdin').conflicts('prompt'),
  )
  .option('-a, --agent <name>', 'the agent to start; left out, the setting, else the first one on PATH')
  .option(
    '--base <branch>',
    'the branch to start from and land on; left out, the setting, else the default branch',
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
  .action(() => create(command.opts<Options>()));

async function create(options: Options): Promise<void> {
  const { own: words, passed: agentArguments } = splitOperands(command);
  const prompt = options.promptFile === undefined ? options.prompt : await readInput(options.promptFile);
  const task = await carefully(newTask, { ...options, words, agentArguments, prompt }, options);
  const row = options.json && (await loadBoard(warn)).rows.find(({ key }) => key === task.id);
  if (row) printJson(rowAsJson(row));
  else print(`${task.name} is on ${task.branch} in ${task.directory}`);
  await offerWiring(task, options);
  if (!options.detach) await showPane(task.socket, task.pane);
}
