import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Sandbox } from '../support/sandbox.ts';
import { FILES, FIRST_COMMITS } from './project.ts';
import { Random } from './random.ts';
import { Shell } from './shell.ts';

export type Task = {
  name: string;
  directory: string;
  branch: string;
  base: string;
  /** Who signs its lines of work: its own author, then those of the tasks that landed on it. */
  authors: string[];
  commits: number;
  wasStacked: boolean;
  hasLanded: boolean;
  wasRefused: boolean;
};

/** A promise of ad's that did not hold. */
export class Violation extends Error {
  constructor(
    readonly invariant: string,
    detail: string,
  ) {
    super(detail);
  }
}

export const emptyTally = () => ({
  commands: 0,
  landings: 0,
  refusals: 0,
  removals: 0,
  undos: 0,
  rewinds: 0,
  interruptions: 0,
});

/** One sequence's repository, and what the model remembers of it. */
export class World {
  box = new Sandbox();
  random: Random;
  steps: string[] = [];
  tally = emptyTally();
  tasks: Task[] = [];
  /** Oldest first. */
  removed: Task[] = [];
  /** What the user's shell exports to ad. */
  exported: Record<string, string> = {};
  private shell = new Shell(this.box);
  private serial = 0;
  private started = Math.floor(Date.now() / 1000);

  constructor(seed: number) {
    this.random = new Random(seed);
  }

  async setUp() {
    for (const [path, text] of Object.entries(FILES)) this.box.write(path, text);
    await this.sh(FIRST_COMMITS);
    if (this.random.chance(0.15)) {
      this.steps.push('the primary checkout is sparse');
      await this.sh('git sparse-checkout set --cone src notes');
    }
    if (this.random.chance(0.15)) {
      this.steps.push('APP_SOURCES points into the primary checkout');
      this.exported.APP_SOURCES = join(this.box.repo, 'src');
    }
    await this.box.enterTmux();
    await this.box.ad('trust');
  }

  async dispose() {
    await this.shell.close();
    await this.box.dispose();
  }

  /** A number that nothing else in this sequence has. */
  unique() {
    return ++this.serial;
  }

  /** A second for each step, so that whether two commits are the same does not depend on the machine's speed. */
  get dates() {
    const date = `${this.started + this.steps.length} +0000`;
    return { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  }

  sh(script: string, cwd = this.box.repo) {
    const dates = Object.entries(this.dates).map(([name, date]) => `${name}='${date}'`);
    return this.shell.run(`export ${dates.join(' ')}; cd '${cwd}'\n${script}`);
  }

  async succeeds(script: string) {
    return (await this.sh(`if { ${script}; } >/dev/null 2>&1; then echo yes; fi`)) === 'yes';
  }
}

export const hasWorktree = (task: Task) => existsSync(join(task.directory, '.git'));

function gitFolder(checkout: string) {
  const path = join(checkout, '.git');
  if (statSync(path).isDirectory()) return path;
  return resolve(checkout, readFileSync(path, 'utf8').replace('gitdir:', '').trim());
}

/** The git command that has stopped half-way in a checkout. */
export function stoppedIn(checkout: string) {
  const folder = gitFolder(checkout);
  if (existsSync(join(folder, 'rebase-merge'))) return 'rebase';
  return existsSync(join(folder, 'MERGE_HEAD')) ? 'merge' : undefined;
}

/** The branch that a checkout shows, or is rebasing. */
export function branchOf(checkout: string) {
  const file = stoppedIn(checkout) === 'rebase' ? 'rebase-merge/head-name' : 'HEAD';
  return readFileSync(join(gitFolder(checkout), file), 'utf8')
    .trim()
    .split('refs/heads/')[1];
}
