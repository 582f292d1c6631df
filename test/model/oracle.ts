// The promises, judged with git and the files alone.
import { committedWork, reachableWork, without, workOn } from './work.ts';
import { hasWorktree, type Task, Violation, type World } from './world.ts';

const UPSTREAM = 'origin/main';

/** Whether a tree passes the tests. */
const verdicts = new Map<string, boolean>();

/** What a command was asked to do, and so what it may do. */
export type Intent = {
  lands?: Task[];
  /** Whether each of those lands shows only in whether it goes. */
  isAuto?: boolean;
  pushes?: boolean;
  /** It commits what is uncommitted. */
  commits?: boolean;
  syncs?: boolean;
  removes?: Task[];
  force?: boolean;
};

export class Oracle {
  /** Work that ad took out of reach, which `ad undo` must bring back. */
  owed = new Set<string>();
  private landings: { base: string; work: string[] }[] = [];

  constructor(private world: World) {}

  async mainPasses() {
    const tree = await this.world.sh('git rev-parse main^{tree}');
    if (!verdicts.has(tree)) verdicts.set(tree, await this.world.succeeds('passes . main'));
    return verdicts.get(tree);
  }

  /**
   * Runs a command of ad's between two looks at the repository. Work that goes at any other time was
   * given up by its author. `run` says whether ad reported success.
   */
  async watch(intent: Intent, run: () => Promise<boolean>) {
    const { world } = this;
    const before = await this.look(intent);
    const succeeded = await run();
    const gone = world.tasks.filter((task) => !hasWorktree(task));
    world.tasks = world.tasks.filter(hasWorktree);
    world.removed.push(...gone);
    world.tally.removals += gone.length;

    const branches = await this.branches();
    this.landings = this.landings.filter(({ base }) => branches.has(base));
    await this.followBases(before.branches, branches);
    if (!(await this.mainPasses())) throw new Violation('main passes its tests', 'A fresh clone fails');
    await this.checkOrigin(intent, before.origin);
    if (intent.lands || intent.syncs) await this.checkUpstream(before.branches);
    for (const task of intent.lands ?? []) {
      const hasLanded = intent.isAuto ? gone.includes(task) : succeeded;
      await this.checkLanding(task, hasLanded, intent, before, branches);
    }
    if (!intent.lands && branches.get('main') !== before.branches.get('main'))
      if (!intent.syncs || branches.get('main') !== before.origin)
        throw new Violation('only a landing moves main', 'It moved');
    for (const task of world.tasks) {
      if (branches.get(task.branch) === before.branches.get(task.branch)) continue;
      const kept = await workOn(world, task.branch, 'main', UPSTREAM, task.base);
      requireNone(without(before.work.get(task) ?? [], kept), 'a task keeps its work', `${task.name} lacks`);
    }
    for (const task of gone) await this.checkRemoval(task, intent, before.work.get(task));

    const { all } = await reachableWork(world);
    this.owed = new Set(without([...this.owed, ...before.reachable], all));
  }

  /** After the user has rewritten history, ad no longer answers for what it landed. */
  forgetLandings() {
    this.landings = [];
  }

  async checkLandingsHold() {
    for (const { base, work } of this.landings)
      requireNone(without(work, await workOn(this.world, base)), 'what landed stays', `${base} lacks`);
  }

  checkNothingIsOwed() {
    requireNone([...this.owed], 'no work is lost', 'ad undo did not bring back');
  }

  private async branches() {
    const listed = await this.world.sh(
      "git for-each-ref --format='%(refname:lstrip=2) %(objectname)' refs/heads refs/remotes",
    );
    return new Map(listed.split('\n').map((line) => line.split(' ') as [string, string]));
  }

  /** A child moves when its parent lands or goes. Only ad can say where a task will land now. */
  private async followBases(before: Map<string, string>, now: Map<string, string>) {
    const { world } = this;
    const stacked = world.tasks.filter(({ base }) => base !== 'main');
    const rows = stacked.length > 0 ? await world.box.rows() : [];
    for (const task of stacked) {
      task.base = rows.find(({ name }) => name === task.name).base;
      if (before.has(task.base) && !now.has(task.base))
        throw new Violation("a task's base is kept", `${task.base} is gone, and ${task.name} is based on it`);
    }
  }

  private originMain() {
    return this.world.sh('git -C "$HOME/origin.git" rev-parse main');
  }

  private async checkOrigin({ pushes }: Intent, before: string) {
    const now = await this.originMain();
    if (now === before) return;
    if (!pushes) throw new Violation('nothing is pushed unasked', 'The origin has moved');
    if (!(await this.isAncestor(before, now)))
      throw new Violation('nothing is forced', 'The origin has lost commits');
    if (!(await this.world.succeeds('passes "$HOME/origin.git" main')))
      throw new Violation('the origin passes its tests', 'A fresh clone fails');
  }

  private async checkUpstream(before: Map<string, string>) {
    const [oldMain, upstream] = [before.get('main'), before.get(UPSTREAM)];
    const wasBehind = oldMain !== upstream && (await this.isAncestor(oldMain, upstream));
    if (wasBehind && !(await this.isAncestor(upstream, 'main')) && !(await this.isAncestor('main', upstream)))
      throw new Violation('main does not part from its upstream', `It was strictly behind ${UPSTREAM}`);
  }

  private async look({ commits, lands }: Intent) {
    const work = new Map<Task, string[]>();
    for (const task of this.world.tasks) work.set(task, await committedWork(this.world, task));
    const [branches, origin] = [await this.branches(), await this.originMain()];
    return {
      work,
      branches,
      origin,
      reachable: (await reachableWork(this.world, commits ? lands : [])).current,
    };
  }

  private async checkLanding(
    task: Task,
    succeeded: boolean,
    intent: Intent,
    before,
    branches: Map<string, string>,
  ) {
    const { world } = this;
    // A child may have been moved on the way, and a task that `ad undo` brought back may have outlived its base.
    const base = branches.has(task.base) ? task.base : 'main';
    const hadLanded = task.hasLanded;
    // A merge that was cut off may have landed without saying so.
    task.hasLanded ||= succeeded || branches.get(base) !== before.branches.get(base);
    task.wasRefused = !succeeded;
    if (!succeeded) return;
    world.tally.landings++;
    const work = before.work.get(task);
    const isPushed = intent.pushes && (await this.originMain()) !== before.origin;
    // Once it is pushed it has landed, even if an edit keeps the local branch behind.
    const place = isPushed ? UPSTREAM : base;
    requireNone(without(work, await workOn(world, place)), 'what lands is the work', `${place} lacks`);
    if (intent.pushes && base === 'main')
      requireNone(
        without(work, await workOn(world, await this.originMain())),
        'what lands is pushed',
        'The origin lacks',
      );
    // After a squash or on a stack, git's own merge may start from the wrong ancestor.
    if (intent.lands.length === 1 && !task.wasStacked && !hadLanded && !intent.commits)
      await this.checkTree(
        await this.newerOf(before.branches.get('main'), before.branches.get(UPSTREAM)),
        before.branches.get(task.branch),
        place,
      );
    this.landings.push({ base: place, work });
    world.tasks.find((parent) => parent.branch === base)?.authors.push(...task.authors);
  }

  /** Lines of work say nothing of deletions and renames. The tree does. */
  private async checkTree(base: string, tip: string, place: string) {
    const difference = await this.world.sh(
      `if tree=$(git merge-tree --write-tree ${base} ${tip}); then git diff --name-status $tree ${place} --; fi`,
    );
    if (difference) throw new Violation('what lands is what a merge gives', difference);
  }

  private async checkRemoval(task: Task, intent: Intent, work: string[]) {
    if (!intent.removes?.includes(task))
      throw new Violation('a task goes only when asked', `${task.name} is gone`);
    if (intent.force) return;
    const landed = await workOn(this.world, task.base, 'main', UPSTREAM);
    requireNone(without(work, landed), 'only landed work goes unforced', `${task.name} went with`);
  }

  private async newerOf(own: string, upstream: string) {
    return (await this.isAncestor(own, upstream)) ? upstream : own;
  }

  private isAncestor(older: string, newer: string) {
    return this.world.succeeds(`git merge-base --is-ancestor ${older} ${newer}`);
  }
}

function requireNone(lines: string[], invariant: string, detail: string) {
  if (lines.length > 0) throw new Violation(invariant, `${detail}: ${JSON.stringify(lines)}`);
}
