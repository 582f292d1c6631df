// What the user asks of ad.

import { untilSettled } from './background.ts';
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
      wasStacked: parent !== undefined,
      hasLanded: false,
      wasRefused: false,
    };
    const args = [
      'new',
      name,
      '-d',
      '-a',
      'shell',
      ...(parent ? ['--base', world.random.pick([parent.name, parent.branch])] : []),
    ];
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
    const { flags, ...manner } = this.mannerOfMerge();
    const args = ['merge', task.name, ...flags];
    if (random.chance(0.07)) return this.watch([...args, '--dry-run'], {}, 30);
    if (random.chance(0.25)) return this.watch([...args, '--keep'], { lands: [task], ...manner }, 40);
    return this.watch(args, { lands: [task], removes: [task], ...manner }, 70);
  }

  /** Asks for every task to land, and waits until each has, or cannot. A shell can be handed nothing back. */
  landAll() {
    const { world } = this;
    const { random, box } = world;
    const [tasks, { flags, ...manner }] = [[...world.tasks], this.mannerOfMerge()];
    const args = ['merge', '--auto', ...tasks.map(({ name }) => name), ...flags];
    const killAfter = random.chance(0.3) ? random.between(1, 6) : undefined;
    return this.oracle.watch({ lands: tasks, removes: tasks, ...manner, isAuto: true }, async () => {
      const { succeeded } = await runAd(world, args);
      if (!succeeded) return false;
      await untilSettled(world, killAfter);
      const left = (await box.rows()).filter(({ landing }) => landing);
      for (const { name, landing } of left)
        world.steps.push(`  ${name} is ${landing.step}: ${landing.reason}`);
      if (left.length > 0) await runAd(world, ['merge', '--no-auto', ...left.map(({ name }) => name)]);
      return true;
    });
  }

  sync() {
    return this.watch(['sync'], { syncs: true }, 60);
  }

  private mannerOfMerge() {
    const { random } = this.world;
    const [pushes, commits] = [random.chance(0.25), random.chance(0.15)];
    const strategy = ['--strategy', random.pick(['rebase', 'rebase', 'squash', 'merge'])];
    return {
      pushes,
      commits,
      flags: [...strategy, ...(pushes ? ['--push'] : []), ...(commits ? ['-m', 'feat: finish'] : [])],
    };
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
