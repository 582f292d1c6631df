import { Option } from 'commander';
import { type Agent, firstInstalledAgent, requireAgent } from '../../agents/choose.ts';
import { rowAsJson } from '../../board/json.ts';
import { loadBoard } from '../../board/load.ts';
import { agentCommand, describeCommand, worktreeCommands } from '../../config/commands.ts';
import { DEFAULT_KIND, type Kind, kindsIn } from '../../config/kinds.ts';
import type { Project } from '../../config/load.ts';
import { untrusted } from '../../config/trust.ts';
import { Failure, Misuse } from '../../errors.ts';
import { createTask } from '../../tasks/creation/create.ts';
import { type Existing, existingBranch, existingPullRequest } from '../../tasks/creation/existing.ts';
import { requireBase } from '../../tasks/creation/plan.ts';
import { requireName, slugOf } from '../../tasks/names.ts';
import { showPane } from '../../tmux/focus.ts';
import { askChoice, askText, canAsk, offerTrust } from '../ask.ts';
import { define } from '../define.ts';
import { requireProject } from '../here.ts';
import { readInput } from '../input.ts';
import { note, print, printJson, warn } from '../output.ts';
import { splitOperands } from '../passthrough.ts';
import { withSteps } from '../steps.ts';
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
  const { own, passed } = splitOperands(command);
  const { project } = await requireProject();
  const base = await requireBase(project, options.base, note);
  const existing = await existingWork(project, options);
  const { kind, name, asked } = await kindAndName(project, own, existing);
  const agent = await chooseAgent(project, options.agent ?? kind.agent ?? project.settings.agent, options);
  let prompt = options.promptFile === undefined ? options.prompt : await readInput(options.promptFile);
  if (agent.adapter.plain && prompt) note('A shell takes no prompt, so yours was not used.');
  if (asked && !agent.adapter.plain)
    prompt ??= await askText('What should the agent do? (Enter lets it ask you)');
  if (options.setup) await offerTrust(project.repository, await worktreeCommands(project), options);

  const withArguments = { ...agent, args: [...agent.args, ...passed] };
  const request = {
    ...options,
    kind,
    name,
    base,
    existing,
    agent: withArguments,
    prompt: prompt?.trim() ? prompt : undefined,
  };
  const { task, window } = await withSteps((progress) => createTask(project, request, progress));

  const row = options.json && (await loadBoard(warn)).rows.find(({ key }) => key === task.id);
  if (row) printJson(rowAsJson(row));
  else print(`${task.name} is on ${task.branch} in ${task.directory}`);
  await offerWiring(window, options);
  if (!options.detach) await showPane(window.socket, window.pane);
}

async function existingWork({ repository }: Project, { branch, pr }: Options): Promise<Existing | undefined> {
  if (branch !== undefined) return existingBranch(repository, branch, note);
  if (pr === undefined) return undefined;
  const number = /^#?([1-9]\d{0,8})$/.exec(pr)?.[1];
  if (!number) throw new Misuse("--pr takes a pull request's number.", { hint: 'See them with: gh pr list' });
  return existingPullRequest(repository, Number(number), note);
}

async function kindAndName(
  { settings }: Project,
  words: string[],
  existing: Existing | undefined,
): Promise<{ kind: Kind; name: string; asked: boolean }> {
  const kinds = kindsIn(settings);
  const ofBranch = [...kinds.values()].find(
    ({ prefix }) => prefix && existing?.fields.branch.startsWith(prefix),
  );
  const usualKind = ofBranch?.name ?? DEFAULT_KIND;
  const [first = existing && usualKind, second, extra] = words;
  const startsWithKind = second !== undefined || kinds.has(first ?? '');
  const name = startsWithKind ? (second ?? existing?.subject) : first;
  if (name === undefined && !canAsk())
    throw new Misuse('The task needs a name.', { hint: 'Try: ad new feature <name>' });

  const choices = [...kinds.values()].map((each) => ({
    value: each.name,
    label: each.name,
    hint: each.summary,
  }));
  const kindName =
    first === undefined ? await askChoice('What kind of task?', choices) : startsWithKind ? first : usualKind;
  // People also type the branch's prefix, as in `feat`.
  const wanted = kindName.toLowerCase();
  const kind = kinds.get(wanted) ?? [...kinds.values()].find(({ prefix }) => prefix === `${wanted}/`);
  const quoting =
    'A name or a prompt of several words goes in quotes: ad new feature "add login" -p "Add a form"';
  if (!kind)
    throw new Misuse(`"${kindName}" is not a kind. The kinds are ${[...kinds.keys()].join(', ')}.`, {
      hint: quoting,
    });
  if (extra !== undefined) throw new Misuse('There are too many arguments.', { hint: quoting });

  const typed =
    name ??
    (await askText('What is it called?', (text) => (slugOf(text) ? undefined : 'Use a letter or a digit.')));
  return { kind, name: requireName(typed), asked: name === undefined };
}

async function chooseAgent(project: Project, wanted: string | undefined, options: Options): Promise<Agent> {
  const agent = wanted ? requireAgent(wanted, project.settings) : firstInstalledAgent(project.settings);
  if (!wanted && agent.adapter.plain) note('No coding agent was found on PATH, so the task gets a shell.');
  const commands = agentCommand(project, agent.adapter.name);
  await offerTrust(project.repository, commands, options);
  const details = untrusted(project.repository, commands).map(describeCommand);
  if (details.length === 0) return agent;
  throw new Failure('The repository says how to start the agent, and you have not accepted that:', {
    details,
    hint: 'To accept it, run: ad trust',
  });
}
