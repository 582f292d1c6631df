import { type Agent, firstInstalledAgent, requireAdapter, requireAgent } from '../agents/choose.ts';
import { primarySession } from '../board/rows.ts';
import { agentCommand, describeCommand } from '../config/commands.ts';
import { kindsIn } from '../config/kinds.ts';
import type { Project } from '../config/load.ts';
import { untrusted } from '../config/trust.ts';
import { Failure, Misuse } from '../errors.ts';
import type { LaunchedSession } from '../sessions/launching/launch.ts';
import type { Warn } from '../store/read.ts';
import { type WorkToCopy, workToCopy } from '../tasks/creation/copy.ts';
import { createTask, launchAgent, setUp } from '../tasks/creation/create.ts';
import { type Existing, existingBranch, existingPullRequest } from '../tasks/creation/existing.ts';
import type { Base } from '../tasks/creation/plan.ts';
import type { Order } from '../tasks/queue/record.ts';
import { loadTasks, type Task } from '../tasks/record.ts';
import { withWorkbench } from '../tasks/review/changes.ts';
import type { Context } from './context.ts';
import { sessionsOf } from './tell.ts';
import { offerTrust } from './trust.ts';

/** A task that is wanted, now or from the queue. */
export interface Wish {
  task: Task;
  order: Order;
  prompt: string | undefined;
}

/** What git, GitHub and the settings say of a wish at the moment that it starts. */
export interface Ground {
  project: Project;
  base: Base;
  existing: Existing | undefined;
  agent: Agent;
}

/** A task on a host gets its window here only when the user goes to it. */
export type Started = { task: Task; window?: LaunchedSession };

/** The caller holds the task's lock. */
export async function startTask(context: Context, wish: Wish, ground: Ground): Promise<Started> {
  const { progress } = context;
  const { project, base, existing } = ground;
  const source = sourceOf(wish);
  const stacked_at = base.isStacked ? base.commit : undefined;
  const draft = { ...wish.task, base: base.branch, stacked_at, fork_of: source?.name };
  if (draft.host)
    return {
      task: await (await import('./hosts/start.ts')).startOnHost(
        context,
        { ...wish, task: draft },
        project,
        base.commit,
      ),
    };
  const create = async (copy?: WorkToCopy) =>
    createTask(
      project,
      draft,
      { ...(await requestOf(context, wish, ground)), commit: base.commit, existing, copy },
      progress,
    );
  if (!source) return create();
  return withWorkbench(source, async (bench) =>
    create(
      await workToCopy(bench, source, await sessionsOf(source), wish.order.fork_of?.turn, progress.note),
    ),
  );
}

/** For a start that was cut off once the worktree was whole. */
export async function finishStart(
  context: Context,
  wish: Wish,
  ground: Pick<Ground, 'project' | 'agent'>,
): Promise<Started> {
  if (wish.task.host)
    return (await import('./hosts/start.ts')).finishOnHost(context, wish, ground.project).then(() => wish);
  const request = await requestOf(context, wish, ground);
  const window = await launchAgent(ground.project, wish.task, request, context.progress);
  await setUp(ground.project, wish.task, window, request, context.progress);
  return { task: wish.task, window };
}

function sourceOf({ order: { fork_of } }: Wish): Task | undefined {
  const source = fork_of && loadTasks(() => {}).find(({ id }) => id === fork_of.id);
  if (fork_of && !source)
    throw new Failure('The task that it was to fork has gone.', {
      hint: 'Bring that back with "ad undo", and then open this one.',
    });
  return source;
}

export async function requestOf(
  { progress }: Context,
  wish: Wish,
  { project, agent: chosen }: Pick<Ground, 'project' | 'agent'>,
): Promise<Omit<Parameters<typeof createTask>[2], 'commit'>> {
  const { task, order, prompt } = wish;
  const { model, effort, setup } = order;
  const agent = { ...chosen, args: [...chosen.args, ...order.agent_arguments] };
  const skillName = order.skill && kindsIn(project.settings).get(task.kind)?.skill;
  const request = {
    agent,
    prompt,
    model,
    effort,
    setup,
    skill: skillName ? { name: skillName, subject: task.name } : undefined,
  };
  const source = sourceOf(wish);
  if (!source || agent.adapter.plain) return request;

  const session = primarySession(source, await sessionsOf(source));
  const { label, forks, name } = agent.adapter;
  const obstacle = !session?.conversed
    ? `${source.name} has had none`
    : session.agent !== name
      ? `that was with ${session.agent}`
      : !forks && `${label} cannot fork one`;
  if (obstacle || !session) {
    progress.note(`${task.name} gets the files of ${source.name} without its conversation: ${obstacle}.`);
    return { ...request, skill: prompt ? request.skill : undefined };
  }
  // The conversation is full of the other task's paths.
  const turn = order.fork_of?.turn;
  const note = [
    `This conversation has been forked. You now work in a copy, the current directory, on the branch ${task.branch}.`,
    `Leave ${source.directory} alone, since another agent works there.`,
    ...(turn === undefined ? [] : [`The files here are as they were at the end of turn ${turn}.`]),
  ].join(' ');
  const told = prompt ? { prompt: `${note}\n\n${prompt}` } : { note: `${note}\n` };
  const { model: its, effort: itsEffort, env } = session.launch ?? {};
  return {
    ...request,
    ...told,
    skill: undefined,
    fork: session.session_id,
    env,
    model: model ?? its,
    effort: effort ?? itsEffort,
  };
}

export async function existingWork(
  { repository }: Project,
  { branch, pr }: Pick<Order, 'branch' | 'pr'>,
  note: Warn,
): Promise<Existing | undefined> {
  if (branch !== undefined) return existingBranch(repository, branch, note);
  if (pr === undefined) return undefined;
  const number = /^#?([1-9]\d{0,8})$/.exec(pr)?.[1];
  if (!number) throw new Misuse("--pr takes a pull request's number.", { hint: 'See them with: gh pr list' });
  return existingPullRequest(repository, Number(number), note);
}

export async function chooseAgent(
  context: Context,
  project: Project,
  wanted: string | undefined,
  host?: string,
): Promise<Agent> {
  const { settings } = project;
  // The host looks for the program itself.
  const named = host && wanted && { adapter: requireAdapter(wanted, settings), program: '', args: [] };
  const agent = named || (wanted ? requireAgent(wanted, settings) : firstInstalledAgent(settings));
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
