import { Commands } from './commands.ts';
import { ABORT, COMMIT_ON_MAIN, COMMITS, isPossible, MEND, MOVES, type Move, makeMove } from './moves.ts';
import { Oracle } from './oracle.ts';
import { playRewind } from './rewind.ts';
import { branchOf, stoppedIn, type Task, Violation, World } from './world.ts';

const COMMANDS_PER_SEQUENCE = 5;

/** Plays one seed in a sandbox of its own. `failure` names the broken invariant, and `report` tells how. */
export async function play(seed: number) {
  const world = new World(seed);
  try {
    await world.setUp();
    await new Sequence(world).play();
    return { tally: world.tally, report: reportOf(`Seed ${seed} passed`, world) };
  } catch (error) {
    const failure = error instanceof Violation ? error.invariant : 'the model can go on';
    const detail = error instanceof Violation ? error.message : error.stack;
    return {
      tally: world.tally,
      failure,
      report: `${reportOf(`Seed ${seed} broke "${failure}"`, world)}\n${detail}`,
    };
  } finally {
    await world.dispose();
  }
}

const reportOf = (title: string, world: World) => [title, ...world.steps].join('\n  ');

class Sequence {
  private oracle: Oracle;
  private commands: Commands;
  private moves: Move[];

  constructor(private world: World) {
    this.oracle = new Oracle(world);
    this.commands = new Commands(world, this.oracle);
    // With only some of the moves, a sequence repeats and combines them far more often than with all.
    this.moves = MOVES.filter((move) => move.ends || world.random.chance(0.45));
  }

  async play() {
    const { world } = this;
    for (let round = 0; round < COMMANDS_PER_SEQUENCE; round++) {
      const task = world.random.pick(world.tasks);
      if (task) await this.work(task);
      await this.command(task, COMMANDS_PER_SEQUENCE - round - 1);
    }
    for (const checkout of [world.box.repo, ...world.tasks.map((task) => task.directory)].filter(stoppedIn)) {
      world.steps.push(`abort in ${checkout}`);
      await world.sh(ABORT, checkout);
      await this.oracle.checkLandingsHold();
    }
    await this.commands.recover();
    this.oracle.checkNothingIsOwed();
  }

  private async work(task: Task) {
    if (task.wasRefused && this.world.random.chance(0.7)) await this.move([MEND], task);
    task.wasRefused = false;
    if (task.commits === 0 || task.hasLanded) await this.move(COMMITS, task);
    for (let left = this.world.random.between(0, 4); left > 0; left--) await this.move(this.moves, task);
    if (this.world.random.chance(0.3)) await this.move([COMMIT_ON_MAIN], task);
  }

  private async move(moves: Move[], task: Task) {
    const { world, oracle } = this;
    const move = world.random.weighted(moves, (move) => (isPossible(world, move, task) ? move.weight : 0));
    if (!move) return;
    if (move.catchesUp) await this.move([COMMIT_ON_MAIN], task);
    const mayMoveMain = move.where === 'main' || move.where === 'primary';
    const main = mayMoveMain && (await world.sh('git rev-parse main'));
    await makeMove(world, move, task);
    if (move.rewrites) oracle.forgetLandings();
    else if (move.ends) await oracle.checkLandingsHold();
    if (mayMoveMain && !(await oracle.mainPasses())) {
      world.steps.push('primary: that broke main, so take it back');
      const isShown = branchOf(world.box.repo) === 'main';
      await world.sh(isShown ? `git reset -q --hard ${main}` : `git branch -f main ${main}`);
    }
  }

  private async rewind(task: Task) {
    const own = this.moves.filter(({ where }) => where === 'task');
    await playRewind(this.world, task, async () => {
      for (let left = this.world.random.between(1, 4); left > 0; left--)
        await this.move([...own, ...COMMITS.slice(0, 2)], task);
    });
    this.oracle.forgetLandings();
  }

  private command(task: Task | undefined, roundsLeft: number) {
    const { world, commands } = this;
    const { tasks, removed, random } = world;
    // A task that is made in the last round would cost time, and show nothing.
    const wantsTask = roundsLeft > 0 && commands.freeNames.length > 0;
    const choices = [
      { weight: wantsTask ? ([30, 3, 0.5][tasks.length] ?? 0) : 0, run: () => commands.create() },
      { weight: task ? 10 : 0, run: () => commands.merge(task) },
      { weight: [0, 0.5][tasks.length] ?? 4, run: () => commands.landAll() },
      { weight: task ? 2 : 0, run: () => commands.sync() },
      { weight: task && roundsLeft > 0 ? 2 : 0, run: () => commands.test(task) },
      // The watcher may move a child at any moment, which would be no part of the turn.
      { weight: task && !task.wasStacked ? 2.5 : 0, run: () => this.rewind(task) },
      { weight: task ? 3 : 0, run: () => commands.remove(task) },
      { weight: task ? 1.2 : 0, run: () => commands.prune() },
      { weight: removed.length > 0 ? (task ? 1.5 : 8) : 0, run: () => commands.undo(random.pick(removed)) },
    ];
    return random.weighted(choices, ({ weight }) => weight)?.run();
  }
}
