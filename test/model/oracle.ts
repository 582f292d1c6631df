// The promises, judged with git and the files alone.
import { committedWork, reachableWork, without, workOn } from './work.ts';
import { hasWorktree, type Task, Violation, type World } from './world.ts';

const UPSTREAM = 'origin/main';

/** Whether a tree passes the tests. */
const verdicts = new Map<string, boolean>();

/** What a command was asked to do, and so what it may do. */
export type Intent = { lands?: Task; removes?: Task[]; force?: boolean };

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
    for (const { name, base } of world.tasks)
      if (before.branches.has(base) && !branches.has(base))
        throw new Violation("a task's base is kept", `${base} is gone, and ${name} is based on it`);
    if (!(await this.mainPasses())) throw new Violation('main passes its tests', 'A fresh clone fails');
    if (intent.lands) await this.checkLanding(intent.lands, succeeded, before, branches);
    else if (branches.get('main') !== before.branches.get('main'))
      throw new Violation('only a landing moves main', 'It moved');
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

  private async look({ lands, removes = [] }: Intent) {
    const work = new Map<Task, string[]>();
    for (const task of new Set(lands ? [lands, ...removes] : removes))
      work.set(task, await committedWork(this.world, task));
    return { work, branches: await this.branches(), reachable: (await reachableWork(this.world)).current };
  }

  private async checkLanding(task: Task, succeeded: boolean, before, branches: Map<string, string>) {
    const { world } = this;
    const [oldMain, upstream] = [before.branches.get('main'), before.branches.get(UPSTREAM)];
    const wasBehind = oldMain !== upstream && (await this.isAncestor(oldMain, upstream));
    if (wasBehind && !(await this.isAncestor(upstream, 'main')) && !(await this.isAncestor('main', upstream)))
      throw new Violation('main does not part from its upstream', `It was strictly behind ${UPSTREAM}`);

    // A task that `ad undo` brought back may have outlived its base.
    const base = branches.has(task.base) ? task.base : 'main';
    const hadLanded = task.hasLanded;
    // A merge that was cut off may have landed without saying so.
    task.hasLanded ||= succeeded || branches.get(base) !== before.branches.get(base);
    task.wasRefused = !succeeded;
    if (!succeeded) return;
    world.tally.landings++;
    const work = before.work.get(task);
    requireNone(without(work, await workOn(world, base)), 'what lands is the work', `${base} lacks`);
    // After a squash or on a stack, git's own merge may start from the wrong ancestor.
    if (task.base === 'main' && !hadLanded)
      await this.checkTree(wasBehind ? upstream : oldMain, before.branches.get(task.branch));
    this.landings.push({ base, work });
    world.tasks.find((parent) => parent.branch === base)?.authors.push(...task.authors);
  }

  /** Lines of work say nothing of deletions and renames. The tree does. */
  private async checkTree(base: string, tip: string) {
    const difference = await this.world.sh(
      `if tree=$(git merge-tree --write-tree ${base} ${tip}); then git diff --name-status $tree main --; fi`,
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

  private isAncestor(older: string, newer: string) {
    return this.world.succeeds(`git merge-base --is-ancestor ${older} ${newer}`);
  }
}

function requireNone(lines: string[], invariant: string, detail: string) {
  if (lines.length > 0) throw new Violation(invariant, `${detail}: ${JSON.stringify(lines)}`);
}
