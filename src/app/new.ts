import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import type { Agent } from '../agents/choose.ts';
import { worktreeCommands } from '../config/commands.ts';
import { DEFAULT_KIND, kindsIn } from '../config/kinds.ts';
import { loadProject, type Project } from '../config/load.ts';
import { Misuse } from '../errors.ts';
import { ANY, LOCAL } from '../hosts/host.ts';
import { withLock } from '../store/lock.ts';
import { makerOfTasks, requireWithinBounds } from '../tasks/creation/makers.ts';
import {
  draftTask,
  namer,
  requireBase,
  requireFreeBranch,
  requireUnusedName,
} from '../tasks/creation/plan.ts';
import { firstAuto } from '../tasks/landing/auto.ts';
import { destinationOf, parentOf, rootOf } from '../tasks/landing/stacks.ts';
import { withTaskLock } from '../tasks/lock.ts';
import { loadQueued, type Order } from '../tasks/queue/record.ts';
import { loadTasks, type Task } from '../tasks/record.ts';
import { type Context, flagSchema, useCase } from './context.ts';
import { describeWindow, findAnyRow, findProject, findTask, opened } from './refs.ts';
import { chooseAgent, existingWork, type Ground, startTask, type Wish } from './start.ts';
import { kindAndName, todosFrom } from './todos.ts';
import { offerTrust } from './trust.ts';

const MOST_RIVALS = 10;

const text = z.optional(z.string());
const number = z.optional(z.int());
const input = z.object({
  /** The kind and the name, either of which may be left out. */
  words: z._default(z.array(z.string()), []),
  agentArguments: z._default(z.array(z.string()), []),
  ...{ prompt: text, agent: text, base: text, branch: text, pr: text, model: text, effort: text, host: text },
  skill: z._default(z.boolean(), true),
  setup: z._default(z.boolean(), true),
  ...{ queue: flagSchema, auto: flagSchema, issue: number, fork: text, turn: number, tries: number },
  after: z._default(z.array(z.string()), []),
  list: z.optional(z.object({ file: z.string(), text: z.string() })),
});
type Input = z.infer<typeof input>;
const made = z.object({
  ...{ id: z.string(), name: z.string(), branch: z.string(), directory: z.string() },
  host: text,
  queued: z.boolean(),
  /** For a queued task, only a window that was opened to keep tmux running. */
  window: z.optional(z.object(opened)),
});

/** Gives each task its own branch, worktree, window and agent: now, or when the queue comes to it. */
export const newTasks = useCase({ input, result: z.array(made) }, async (context, options) => {
  const maker = await makerOfTasks();
  const work = async () => {
    const { wishes, after } = await plan(context, options, maker);
    const isForLater = options.queue || options.list || options.after.length > 0;
    const hosts =
      !isForLater && options.host === ANY
        ? await (await import('./hosts/start.ts')).hostsWithRoom(context, wishes.length)
        : [];
    for (const [at, { task }] of wishes.entries()) task.host = hosts?.[at] ?? task.host;
    if (isForLater || !hosts) {
      const window = await (await import('./queue/add.ts')).enqueue(wishes, after);
      return wishes.map(({ task }) => ({ ...task, queued: true, window: window && describeWindow(window) }));
    }
    const results: z.input<typeof made>[] = [];
    for (const wish of wishes) {
      const { task, window } = await withTaskLock(wish.task, 'new', () =>
        startTask(context, wish, wish.ground),
      );
      results.push({ ...task, queued: false, window: window && describeWindow(window) });
    }
    return results;
  };
  // Commands that run at once must not each find room for their tasks.
  return maker || options.list ? withLock('making', work) : work();
});

export type PlannedWish = Wish & { ground: Ground; item?: string };

/** Settles and asks all that it can, so that a mistake makes no task, and a queued one needs nobody later. */
async function plan(
  context: Context,
  options: Input,
  made_by: Task['made_by'],
): Promise<{ wishes: PlannedWish[]; after: Task[] }> {
  const { progress } = context;
  if (options.turn !== undefined && options.fork === undefined)
    throw new Misuse('--turn says which turn to fork, so it needs --fork.');
  const source = options.fork === undefined ? undefined : await findTask(context, options.fork);
  const place = source
    ? { project: await loadProject(source.repository, progress.warn, source.base), worktree: undefined }
    : await findProject(context);
  const { project } = place;
  const after = await tasksToFollow(context, options.after);
  const wantedBase = options.base ?? source?.base ?? baseAfter(project, after);
  const base = await requireBase(project, wantedBase, progress.note);
  for (const other of after.filter(({ repository }) => repository.commonDir === project.repository.commonDir))
    if (
      ![
        other.branch,
        other.base,
        rootOf(
          other,
          loadTasks(() => {}),
        ),
      ].includes(base.branch)
    )
      progress.warn(`${other.name} will not land on ${base.branch}, so this will start without its work.`);
  const host = options.host === LOCAL ? undefined : options.host;
  if (host !== undefined) await (await import('./hosts/start.ts')).requireFitForHost(project, base, host);
  const existing = await existingWork(project, options, progress.note);
  if (existing && after.length > 0)
    progress.warn(
      `${existing.fields.branch} will start as it is, without the work that it waits for. "ad sync" then takes that in.`,
    );

  const prompt = options.prompt?.trim() ? options.prompt : undefined;
  const ofBranch = [...kindsIn(project.settings).values()].find(
    ({ prefix }) => prefix && existing?.fields.branch.startsWith(prefix),
  );
  const isDescribed = existing || prompt || source || options.list || options.issue !== undefined;
  const usualKind = isDescribed ? (ofBranch?.name ?? source?.kind ?? DEFAULT_KIND) : undefined;
  const { kind, name } = await kindAndName(context, project, options.words, usualKind);
  const agents = await agentsFor(
    context,
    project,
    options,
    source?.agent ?? kind.agent ?? project.settings.agent,
  );
  const takesPrompt = agents.some(({ adapter }) => !adapter.plain);
  const todos = await todosFrom(
    context,
    place,
    { name, takesPrompt },
    { ...options, prompt, existing, forkOf: source?.name },
  );
  if (!takesPrompt && todos.some((todo) => todo.prompt))
    progress.note('A shell takes no prompt, so yours was not used.');
  if (made_by) requireWithinBounds(made_by, todos.length * agents.length);
  if (options.setup) await offerTrust(context, project.repository, await worktreeCommands(project));

  const endings = agents.map((_, at) => (agents.length > 1 ? `-${at + 1}` : ''));
  const freeName = todos.some(({ isNameMade }) => isNameMade)
    ? await namer(project, kind, endings)
    : undefined;
  const wishes = todos.flatMap((todo) => {
    const stem = todo.isNameMade && freeName ? freeName(todo.name) : todo.name;
    const rivals = agents.length > 1 ? { id: randomUUID(), name: stem } : undefined;
    return agents.map((agent, at): PlannedWish => {
      const draft = draftTask(project, kind, stem + endings[at], agent.adapter.name, base);
      const task = {
        ...draft,
        ...existing?.fields,
        rivals,
        issue: todo.issue,
        made_by,
        host,
        auto: options.auto ? firstAuto({}) : undefined,
      };
      const order = orderOf(options, task, wantedBase, source);
      return {
        task,
        order,
        prompt: todo.prompt,
        item: todo.item,
        ground: { project, base, existing, agent },
      };
    });
  });
  const [first] = wishes;
  if (first && options.auto)
    await (await import('./auto/request.ts')).requireLandable(context, first.task, {});
  if (agents.length > 1 && !freeName) await requireRoomFor(wishes);
  return { wishes, after };
}

function orderOf(options: Input, task: Task, base: string | undefined, source: Task | undefined): Order {
  const { branch, pr, model, effort, skill, setup, agentArguments: agent_arguments, turn } = options;
  const parent = task.stacked_at
    ? parentOf(
        task,
        loadTasks(() => {}),
      )
    : undefined;
  return {
    ...{ base, branch, pr, model, effort, skill, setup, agent_arguments },
    parent: parent && { id: parent.id, lands_on: destinationOf(parent) },
    fork_of: source && { id: source.id, turn },
  };
}

/** One agent for each try. */
async function agentsFor(
  context: Context,
  project: Project,
  options: Input,
  usual: string | undefined,
): Promise<Agent[]> {
  const { agent, tries = 1, auto, branch, pr } = options;
  const names = agent?.includes(',')
    ? agent.split(',').flatMap((name) => name.trim() || [])
    : [agent ?? usual];
  const amount = names.length * tries;
  if (amount < 1 || amount > MOST_RIVALS) throw new Misuse(`A job can have from 1 to ${MOST_RIVALS} tries.`);
  if (amount > 1 && auto)
    throw new Misuse('--auto does not choose among rivals.', {
      hint: 'Leave it out, and once they are done: ad compare <name>',
    });
  if (amount > 1 && (branch ?? pr) !== undefined)
    throw new Misuse('Rivals cannot share a branch.', {
      hint: 'To start each from it, use: --base <branch>',
    });
  const agents: Agent[] = [];
  for (const name of names)
    agents.push(
      ...Array(tries).fill(
        await chooseAgent(context, project, name, options.host === LOCAL ? undefined : options.host),
      ),
    );
  return agents;
}

/** So that no rival starts if another could not. */
async function requireRoomFor(wishes: Wish[]): Promise<void> {
  for (const { task } of wishes) {
    requireUnusedName(
      task,
      loadTasks(() => {}),
    );
    await requireFreeBranch(task.repository, task.branch);
  }
}

async function tasksToFollow(context: Context, refs: string[]): Promise<Task[]> {
  if (refs.length === 0) return [];
  const { hasJustLanded } = await import('./queue/add.ts');
  const tasks = new Map<string, Task>();
  for (const ref of refs) {
    // Whichever of them wins counts for the others.
    const everything = [...loadTasks(() => {}), ...loadQueued(() => {}).map(({ task }) => task)];
    const rival = everything.some(({ name }) => name === ref)
      ? undefined
      : everything.find(({ rivals }) => rivals?.name === ref);
    const row = await findAnyRow(context, rival?.name ?? ref).catch((error) => {
      // A script may name one that has been quicker than itself.
      if (!hasJustLanded(ref)) throw error;
      context.progress.note(`${ref} has landed already.`);
    });
    if (row && !row.task && !hasJustLanded(ref))
      throw new Misuse(`"${ref}" is a session that has no task, so it cannot land.`);
    if (row?.task) tasks.set(row.key, row.task);
  }
  return [...tasks.values()];
}

/** The branch that will hold the work of those that it follows. */
function baseAfter({ repository }: Project, after: Task[]): string | undefined {
  const here = after.filter((task) => task.repository.commonDir === repository.commonDir);
  const [base, other] = new Set(
    here.map((task) =>
      rootOf(
        task,
        loadTasks(() => {}),
      ),
    ),
  );
  if (other)
    throw new Misuse(`Those that it follows land on ${base} and on ${other}.`, {
      hint: 'Say where it starts with: --base <branch>',
    });
  return base;
}
