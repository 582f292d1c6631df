import * as z from 'zod/mini';
import { type Agent, firstInstalledAgent, requireAgent } from '../agents/choose.ts';
import { agentCommand, describeCommand, worktreeCommands } from '../config/commands.ts';
import { DEFAULT_KIND, type Kind, kindsIn } from '../config/kinds.ts';
import type { Project } from '../config/load.ts';
import { untrusted } from '../config/trust.ts';
import { Failure, Misuse } from '../errors.ts';
import type { Warn } from '../store/read.ts';
import { createTask } from '../tasks/creation/create.ts';
import { type Existing, existingBranch, existingPullRequest } from '../tasks/creation/existing.ts';
import { freeName, requireBase } from '../tasks/creation/plan.ts';
import { nameFromPrompt, requireName, slugOf } from '../tasks/names.ts';
import { type Context, useCase } from './context.ts';
import { describeWindow, findProject, opened } from './refs.ts';
import { offerTrust } from './trust.ts';

const text = z.optional(z.string());
const input = z.object({
  /** The kind and the name, either of which may be left out. */
  words: z._default(z.array(z.string()), []),
  agentArguments: z._default(z.array(z.string()), []),
  ...{ prompt: text, agent: text, base: text, branch: text, pr: text, model: text, effort: text },
  skill: z._default(z.boolean(), true),
  setup: z._default(z.boolean(), true),
});
type Input = z.infer<typeof input>;
const result = z.object({
  id: z.string(),
  name: z.string(),
  branch: z.string(),
  directory: z.string(),
  ...opened,
});

/** Gives a task its own branch, worktree, window and agent. */
export const newTask = useCase({ input, result }, async (context, options) => {
  const { progress, prompts } = context;
  const { project } = await findProject(context);
  const base = await requireBase(project, options.base, progress.note);
  const existing = await existingWork(project, options, progress.note);
  const { kind, name, asked } = await kindAndName(context, project, options, existing);
  const chosen = await chooseAgent(context, project, options.agent ?? kind.agent ?? project.settings.agent);
  const agent = { ...chosen, args: [...chosen.args, ...options.agentArguments] };
  let { prompt } = options;
  if (agent.adapter.plain && prompt) progress.note('A shell takes no prompt, so yours was not used.');
  if (asked && !agent.adapter.plain)
    prompt ??= await prompts?.text('What should the agent do? (Enter lets it ask you)');
  if (options.setup) await offerTrust(context, project.repository, await worktreeCommands(project));

  const request = {
    ...options,
    kind,
    name,
    base,
    existing,
    agent,
    prompt: prompt?.trim() ? prompt : undefined,
  };
  const { task, window } = await createTask(project, request, progress);
  return { ...task, ...describeWindow(window) };
});

async function existingWork(
  { repository }: Project,
  { branch, pr }: Input,
  note: Warn,
): Promise<Existing | undefined> {
  if (branch !== undefined) return existingBranch(repository, branch, note);
  if (pr === undefined) return undefined;
  const number = /^#?([1-9]\d{0,8})$/.exec(pr)?.[1];
  if (!number) throw new Misuse("--pr takes a pull request's number.", { hint: 'See them with: gh pr list' });
  return existingPullRequest(repository, Number(number), note);
}

async function kindAndName(
  { prompts }: Context,
  project: Project,
  { words, prompt }: Input,
  existing: Existing | undefined,
): Promise<{ kind: Kind; name: string; asked: boolean }> {
  const kinds = kindsIn(project.settings);
  const ofBranch = [...kinds.values()].find(
    ({ prefix }) => prefix && existing?.fields.branch.startsWith(prefix),
  );
  const usualKind = ofBranch?.name ?? DEFAULT_KIND;
  const hasPrompt = Boolean(prompt?.trim());
  const [first = existing || hasPrompt ? usualKind : undefined, second, extra] = words;
  const startsWithKind = second !== undefined || kinds.has(first ?? '');
  const name = startsWithKind ? (second ?? existing?.subject) : first;
  if (name === undefined && !hasPrompt && !prompts)
    throw new Misuse('The task needs a name, or a prompt to take one from.', {
      hint: 'Try: ad new -p "Add a login form"',
    });

  const choices = [...kinds.values()].map((each) => ({
    value: each.name,
    label: each.name,
    hint: each.summary,
  }));
  const kindName =
    (first === undefined ? await prompts?.choose('What kind of task?', choices) : startsWithKind && first) ||
    usualKind;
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

  if (name === undefined && prompt && hasPrompt)
    return { kind, name: await freeName(project, kind, nameFromPrompt(prompt)), asked: false };
  const typed =
    name ??
    (await prompts?.text('What is it called?', (text) =>
      slugOf(text) ? undefined : 'Use a letter or a digit.',
    ));
  return { kind, name: requireName(typed ?? ''), asked: name === undefined };
}

export async function chooseAgent(
  context: Context,
  project: Project,
  wanted: string | undefined,
): Promise<Agent> {
  const agent = wanted ? requireAgent(wanted, project.settings) : firstInstalledAgent(project.settings);
  if (!wanted && agent.adapter.plain)
    context.progress.note('No coding agent was found on PATH, so the task gets a shell.');
  const commands = agentCommand(project, agent.adapter.name);
  await offerTrust(context, project.repository, commands);
  const details = untrusted(project.repository, commands).map(describeCommand);
  if (details.length === 0) return agent;
  throw new Failure('The repository says how to start the agent, and you have not accepted that:', {
    details,
    hint: 'To accept it, run: ad trust',
  });
}
