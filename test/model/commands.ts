// What the user asks of ad.
import type { Intent, Oracle } from './oracle.ts';
import { type Interruption, runAd } from './run-ad.ts';
import { branchOf, hasWorktree, type Task, type World } from './world.ts';

/** Few, so that names are used again. */
const NAMES = ['a', 'b', 'c'];

type Removal = { id?: string; name: string; removed_at: string };

export class Commands {
  private interruptionRate = 0.15;

  constructor(
    private world: World,
    private oracle: Oracle,
  ) {}

  get freeNames() {
    return NAMES.filter((name) => !this.world.tasks.some((task) => task.name === name));
  }

  async create() {
    const { world } = this;
    const name = world.random.pick(this.freeNames);
    const parent = world.random.chance(0.5) ? world.random.pick(world.tasks) : undefined;
    const task: Task = {
      name,
      directory: world.box.worktree(name),
      branch: `feat/${name}`,
      base: parent?.branch ?? 'main',
      authors: [`${name}${world.unique()}`],
      commits: 0,
      hasLanded: false,
      wasRefused: false,
    };
    const args = ['new', name, '-d', '-a', 'shell', ...(parent ? ['--base', parent.branch] : [])];
    await this.oracle.watch({}, async () => {
      const { succeeded } = await runAd(world, args);
      if (succeeded) world.tasks.push(task);
      return succeeded;
    });
  }

  test(task: Task) {
    return this.watch(['test', task.name], {}, 10);
  }

  merge(task: Task) {
    const { random } = this.world;
    const strategy = random.pick(['rebase', 'rebase', 'squash', 'merge']);
    const args = ['merge', task.name, '--strategy', strategy];
    if (random.chance(0.07)) return this.watch([...args, '--dry-run'], {}, 30);
    if (random.chance(0.25)) return this.watch([...args, '--keep'], { lands: task }, 40);
    return this.watch(args, { lands: task, removes: [task] }, 70);
  }

  remove(task: Task) {
    const force = this.world.random.chance(0.6);
    return this.watch(['rm', task.name, ...(force ? ['--force'] : [])], { removes: [task], force }, 30);
  }

  prune() {
    return this.watch(['prune'], { removes: this.world.tasks }, 30);
  }

  /** By name where that can reach it, and otherwise by id, in a build that has ids. */
  async undo(wanted: Task) {
    const { world } = this;
    const namesakes = world.removed.filter(({ name }) => name === wanted.name).reverse();
    const isTaken = world.tasks.some(({ name }) => name === wanted.name);
    if (
      isTaken ||
      namesakes[0] !== wanted ||
      (await world.succeeds(`git rev-parse --verify ${wanted.branch}`))
    ) {
      const rows = (await this.removals()).filter(({ name }) => name === wanted.name);
      const id = rows[namesakes.indexOf(wanted)]?.id;
      if (id !== undefined) return this.undoById(wanted, id);
    }
    await this.oracle.watch({}, async () => {
      const succeeded = await this.run(['undo', wanted.name], 15);
      if (!isTaken && hasWorktree(namesakes[0])) this.welcomeBack(namesakes[0]);
      return succeeded;
    });
  }

  /** Brings back removals, newest first, for as long as any work is missing. */
  async recover() {
    this.interruptionRate = 0;
    for (const task of this.world.removed.toReversed()) if (this.oracle.owed.size > 0) await this.undo(task);
  }

  private undoById(task: Task, id: string) {
    return this.oracle.watch({}, async () => {
      const { succeeded, stdout } = await runAd(this.world, ['undo', String(id), '--json']);
      if (!succeeded) return false;
      const { name, directory } = JSON.parse(stdout);
      this.welcomeBack(Object.assign(task, { name, directory }));
      return true;
    });
  }

  private welcomeBack(task: Task) {
    const { world } = this;
    // Where its branch was taken, it has another.
    task.branch = branchOf(task.directory);
    world.removed = world.removed.filter((other) => other !== task);
    world.tasks.push(task);
    world.tally.undos++;
  }

  /** Newest first. */
  private async removals(): Promise<Removal[]> {
    const { stdout } = await runAd(this.world, ['undo', '--list', '--json']);
    return JSON.parse(stdout).sort((a: Removal, b: Removal) => b.removed_at.localeCompare(a.removed_at));
  }

  private watch(args: string[], intent: Intent, gitCalls: number) {
    return this.oracle.watch(intent, () => this.run(args, gitCalls));
  }

  /** `gitCalls` is about how often the command calls git: the range in which it may be cut off. */
  private async run(args: string[], gitCalls: number) {
    const { random } = this.world;
    const interruption: Interruption = {
      signal: random.pick(['INT', 'KILL']),
      when: random.pick(['before', 'after']),
      call: random.between(1, gitCalls),
    };
    const result = await runAd(
      this.world,
      args,
      random.chance(this.interruptionRate) ? interruption : undefined,
    );
    // The next command, whichever it is, settles what was begun.
    if (result.wasInterrupted) await runAd(this.world, ['ls']);
    return result.succeeded;
  }
}
