import { landWhenReady, withdrawLanding } from '../app/auto/request.ts';
import { compare } from '../app/compare.ts';
import type { Context } from '../app/context.ts';
import { park } from '../app/park.ts';
import { pullRequest, pullRequestLines } from '../app/pull-request.ts';
import { startNow } from '../app/queue/run.ts';
import { remove } from '../app/remove.ts';
import { rename } from '../app/rename.ts';
import { resume } from '../app/resume.ts';
import { rewind } from '../app/rewind.ts';
import { sync } from '../app/sync.ts';
import { stop } from '../app/talk.ts';
import { test } from '../app/test.ts';
import { handBackTrouble } from '../app/trouble.ts';
import { removedTasks, undo } from '../app/undo.ts';
import { offerWiring } from '../app/wiring.ts';
import type { Row } from '../board/rows.ts';
import { Failure } from '../errors.ts';
import { CUT_SHORT, isBusy } from '../sessions/record.ts';
import { parentOf, rootOf } from '../tasks/landing/stacks.ts';
import { loadTasks, type Task } from '../tasks/record.ts';
import { requireNoRivals } from '../tasks/removal/rivals.ts';
import { hasUnsentComments } from '../tasks/review/comments.ts';
import { age } from '../text/age.ts';
import { abridge, count } from '../text/plain.ts';
import { type Action, agentRef } from './actions.ts';
import { approving, choosing, rejecting, replying } from './answers.ts';
import type { Jobs } from './jobs.ts';
import { startTask } from './new-task.ts';
import type { PromptQueue } from './prompts.ts';

/** What an action can reach. */
export interface Desk {
  context: Context;
  prompts: PromptQueue;
  jobs: Jobs;
  /** All that are on the board. */
  rows: Row[];
  review(task: Task): Promise<void>;
}

/** Asks the user what it must, starts its jobs, and returns without waiting for them. */
export type Flow = (desk: Desk, action: Action) => Promise<void>;

const TESTS_AT_ONCE = 2;
/** The refusals that a forced removal gets past. */
const FORCEABLE = ['would_lose_work', 'teardown_failed'];

const namesOf = (rows: Row[]): string =>
  abridge(
    rows.map(({ label }) => label),
    6,
  ).join(', ');
const working = (rows: Row[]): Row[] => rows.filter(({ session }) => session && isBusy(session));
const cutsShort = (rows: Row[]): string =>
  working(rows).length > 0 ? `\nStill at work: ${namesOf(working(rows))}.` : '';

/** The same job for each row, after a yes to the question if there is one. */
function onEach(
  doing: string,
  question: ((names: string, rows: Row[]) => string) | undefined,
  work: (context: Context, row: Row) => Promise<string | undefined>,
  atOnce = Number.POSITIVE_INFINITY,
): Flow {
  return async ({ prompts, jobs }, { rows, leftOut }) => {
    if (question) await prompts.confirm([...abridge(leftOut, 3), question(namesOf(rows), rows)].join('\n'));
    const started: Promise<void>[] = [];
    for (const row of rows)
      started.push(
        jobs.start([row], doing, (context) => work(context, row), started[started.length - atOnce]),
      );
  };
}

/** ssh would ask for a passphrase on the picker's own terminal. */
function unprompted(context: Context): Context {
  return { ...context, env: { SSH_ASKPASS: 'false', ...context.env, SSH_ASKPASS_REQUIRE: 'force' } };
}

function rewinding(undoing: boolean): Flow {
  const question = (name: string) =>
    undoing ? `Undo the last rewind of ${name}?` : `Take back the last turn of ${name}?`;
  return onEach('rewinding', question, async (context, { key }) => {
    const { name, position, changed } = await rewind(context, { ref: key, undo: undoing });
    return `${name} is ${position}; ${count(changed.length, 'file')} changed.${undoing ? '' : ' W takes that back.'}`;
  });
}

function removing(force: boolean): Flow {
  const question = (names: string, rows: Row[]) =>
    `Remove ${names}${force ? ', with whatever has not landed' : ''}? u brings it back.${cutsShort(rows)}`;
  const work = async (context: Context, { key, session }: Row) => {
    // The user has agreed to stop only what they saw at work.
    const asked = session && isBusy(session) ? { ...context, yes: true } : context;
    const { name } = await remove(asked, { ref: key, force }).catch((error) => {
      if (!(error instanceof Failure) || !FORCEABLE.includes(error.code)) throw error;
      throw new Failure(error.message, {
        ...error,
        hint: 'D removes it all the same, and u then brings it back.',
      });
    });
    return `Removed ${name}. u brings it back.`;
  };
  return onEach('removing', question, work, 1);
}

const merging: Flow = async ({ prompts, jobs }, { rows, leftOut }) => {
  const [chosen, all] = [rows.flatMap(({ task }) => task ?? []), loadTasks(() => {})];
  requireNoRivals(chosen);
  // A child waits for its parent, and then lands where that did.
  const bases = [...new Set(chosen.map((task) => rootOf(task, all)))].join(' and ');
  const children = rows.filter(({ task }) => task && parentOf(task, all));
  const unreviewed = rows.filter(({ mergeStatus }) => mergeStatus?.unreviewed);
  const cutShort = rows.filter(({ mergeStatus }) => mergeStatus?.not_ready_because === CUT_SHORT);
  const commented = rows.filter(({ task }) => task && hasUnsentComments(task));
  const rivals = rows.flatMap((row) => row.rivals ?? []);
  const doubts = [
    ...abridge(leftOut, 3),
    unreviewed.length > 0 && `Not all reviewed: ${namesOf(unreviewed)}.`,
    cutShort.length > 0 && `Cut short: ${namesOf(cutShort)}.`,
    commented.length > 0 && `With comments not sent: ${namesOf(commented)}.`,
    rivals.length > 0 && `That removes ${rivals.join(', ')}, which u brings back.`,
    children.length > 0 && `To land once the parent has: ${namesOf(children)}.`,
    working(rows).length > 0 && `To land when done: ${namesOf(working(rows))}.`,
  ];
  await prompts.confirm([...doubts.filter(Boolean), `Merge ${namesOf(rows)} into ${bases}?`].join('\n'));
  // One that had stopped is tried again as it was asked for. The others start together, to be tested together.
  const fresh = rows.filter(({ task }) => !task?.auto);
  const repositories = [...new Set(fresh.map(({ task }) => task?.repository.commonDir))];
  const groups = [
    ...repositories.map((each) => fresh.filter(({ task }) => task?.repository.commonDir === each)),
    ...rows.filter((row) => !fresh.includes(row)).map((row) => [row]),
  ];
  for (const group of groups) {
    const auto = group[0]?.task?.auto;
    const refs = group.map(({ key }) => key);
    const ask = (context: Context) =>
      auto?.via === 'pr'
        ? pullRequest(unprompted(context), { ref: refs[0], auto: true })
        : landWhenReady(context, { ...auto?.options, refs });
    void jobs.start(group, 'landing', async (context) => void (await ask(context)));
  }
};

/** With no row marked, it is for every task of the selected one's repository. */
const syncing: Flow = async (desk, { rows: chosen, isMarked }) => {
  const repository = chosen[0]?.task?.repository;
  const rows = isMarked
    ? chosen
    : desk.rows.filter(({ task, wait }) => !wait && task?.repository.commonDir === repository?.commonDir);
  await desk.prompts.confirm(
    `Fetch, and rebase ${isMarked ? namesOf(rows) : `the idle tasks of ${repository?.name}`}?`,
  );
  void desk.jobs.start(rows, 'syncing', async (context, fail) => {
    const { bases, tasks } = await sync(unprompted(context), { refs: rows.map(({ key }) => key) });
    for (const row of rows) {
      const { error } =
        tasks.find(({ name, repo }) => name === row.name && repo === row.task?.repository.name) ?? {};
      // A conflict shows on the row by itself.
      if (error && error.code !== 'conflict') fail(row, new Failure(error.message, error));
    }
    const of = (wanted: string, word: string) => {
      const names = tasks.filter(({ outcome }) => outcome === wanted).map(({ name }) => name);
      return names.length > 0 && `${word}: ${abridge(names, 6).join(', ')}.`;
    };
    const said = [
      of('rebased', 'Rebased'),
      of('failed', 'Could not rebase'),
      of('skipped', 'Skipped, as in use or landed'),
    ];
    const failed = bases.flatMap(({ error }) => (error ? [error.message, ...error.details, error.hint] : []));
    return [...failed, ...said].filter(Boolean).join('\n') || 'All is up to date.';
  });
};

const undoing: Flow = async ({ context, prompts, jobs }) => {
  const removed = await removedTasks(context, {});
  if (removed.length === 0) throw new Failure('No removed task is kept.');
  const choices = removed.map(({ id, name, repo, removed_at }) => ({
    value: id,
    label: name,
    hint: `${repo}, removed ${age(removed_at, Date.now())} ago`,
  }));
  const name = await prompts.choose('Bring back which task?', choices);
  void jobs.start([], 'restoring', async (given) => {
    const back = await undo(given, { name });
    return `${back.name} is back${back.queued ? ' in the queue.' : '. R starts its agent.'}`;
  });
};

export const FLOWS: Record<Action['key'], Flow> = {
  v: async ({ review }, { rows: [row] }) => row?.task && review(row.task),
  S: syncing,
  a: approving,
  x: rejecting,
  r: replying,
  option: choosing,
  n: startTask,
  i: onEach(
    'stopping',
    undefined,
    async (context, row) => void (await stop(context, { ref: agentRef(row), turn: true })),
  ),
  s: onEach(
    'stopping',
    (names) => `Stop the agent of ${names}?`,
    async (context, row) => void (await stop(context, { ref: agentRef(row) })),
  ),
  R: onEach('resuming', undefined, async (context, row) => {
    if (row.wait) await startNow(context, { ref: row.key });
    else await offerWiring(context, await resume(context, { ref: agentRef(row) }));
    return undefined;
  }),
  w: rewinding(false),
  W: rewinding(true),
  t: onEach(
    'testing',
    undefined,
    (context, { key, label }) =>
      test(context, { ref: key }).then(
        () => `${label} passed its tests.`,
        (error) => {
          // That is a verdict, which the row shows for as long as it holds.
          if (error instanceof Failure && error.code === 'test' && error.fault === 'task')
            return `${label} failed its tests.`;
          throw error;
        },
      ),
    TESTS_AT_ONCE,
  ),
  async b(desk, action) {
    const stopped = action.rows.filter(({ landing }) => landing?.step === 'stopped');
    const question = (names: string) =>
      `Hand back to ${names}? ${namesOf(stopped)} will then land by itself.`;
    const work = async (context: Context, { key }: Row) => {
      const { name, reason } = await handBackTrouble(context, { ref: key });
      return `Handed back to ${name}: ${reason}`;
    };
    await onEach('telling', stopped.length > 0 ? question : undefined, work)(desk, action);
  },
  async '='({ jobs, rows }, { rows: [row] }) {
    const rivals = rows.filter(({ task }) => task?.rivals?.id === row?.task?.rivals?.id);
    void jobs.start(rivals, 'comparing', async (context) => void (await compare(context, { ref: row?.key })));
  },
  m: merging,
  p: onEach(
    'pushing',
    (names) => `Push ${names} for a pull request?`,
    async (context, { key }) =>
      pullRequestLines(await pullRequest(unprompted(context), { ref: key })).join('\n'),
    1,
  ),
  async c({ jobs }, { rows }) {
    for (const row of rows) {
      jobs.cancel(row);
      const withdraw = async (context: Context) =>
        `${(await withdrawLanding(context, { ref: row.key })).name} will not land by itself.`;
      if (row.landing) void jobs.start([row], 'cancelling', withdraw);
    }
  },
  async ','({ prompts, jobs }, { rows: [row] }) {
    const name = row && (await prompts.text(`Rename ${row.label} to:`, { start: row.name }));
    if (!row || name === row.name) return;
    void jobs.start(
      [row],
      'renaming',
      async (context) => void (await rename(context, { ref: row.key, name: name ?? '' })),
    );
  },
  P: onEach(
    'parking',
    (names, rows) => `Park ${names}? That closes its window, and keeps its files.${cutsShort(rows)}`,
    async (context, { key }) => `Parked ${(await park(context, { ref: key })).name}. R brings it back.`,
  ),
  d: removing(false),
  D: removing(true),
  u: undoing,
};
