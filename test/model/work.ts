// All work is lines that are unique and signed, so finding it needs no idea of how ad moves or stores it.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Task, World } from './world.ts';

/** Indentation counts, as it does in Python. The `+` is that of a patch. */
const LINE = /^\+?( *# work \d+ by \w+)$/gm;
const PATCHES = 'git log -p -m --format=';
const STASHES = '$(git stash list --format=%H)';

/** A comment in sh, so it can go into any file. */
export const newLine = (world: World, author: string) => `# work ${world.unique()} by ${author}`;

export const without = (lines: Iterable<string>, others: Set<string>) =>
  [...lines].filter((line) => !others.has(line));

const linesIn = (text: string) => new Set(Array.from(text.matchAll(LINE), (match) => match[1]));

/** The lines that the task's authors wrote, and that its branch has now. */
export async function committedWork(world: World, task: Task) {
  const patch = await world.sh(`git diff-tree -p $(git hash-object -t tree /dev/null) ${task.branch} --`);
  return [...linesIn(patch)].filter((line) => task.authors.some((author) => line.endsWith(` ${author}`)));
}

/** With their history, since later work may rightly replace a line. */
export async function workOn(world: World, ...branches: string[]) {
  return linesIn(await world.sh(`${PATCHES} --ignore-missing ${branches.join(' ')} --`));
}

/**
 * What a user can reach without ad: the files and index of each checkout, nested repositories, branches and
 * stashes. `current` leaves out lines that their authors have since replaced, which a squash may drop.
 * So may `git commit --all` drop what was staged and then replaced, in the tasks that are `unstaging`.
 */
export async function reachableWork(world: World, unstaging: Task[] = []) {
  const checkouts = [world.box.repo, ...world.tasks.map((task) => task.directory)];
  const indexes = checkouts.filter((path) => !unstaging.some(({ directory }) => directory === path));
  const entries = checkouts.flatMap(entriesBelow);
  const files = entries.map(({ path, entry }) => {
    if (entry.isSymbolicLink()) return readlinkSync(path);
    return entry.isFile() ? readFileSync(path, 'utf8') : '';
  });
  const nested = entries.filter(
    ({ path, entry }) => entry.name === '.git' && !checkouts.includes(join(path, '..')),
  );
  const output = await world.sh(`
    search() { git "$@" || [ $? = 1 ]; }
    ${indexes.map((path) => `search -C '${path}' grep -h --cached '# work'`).join('\n')}
    ${nested.map(({ path }) => `git --git-dir '${path}' log -p --all --format=`).join('\n')}
    stashed=$(for stash in ${STASHES}; do echo $stash; git rev-parse $stash^@; done)
    search grep -h '# work' $(git rev-parse --branches) $stashed --
    echo HISTORY
    ${PATCHES} --branches --remotes $stashed`);
  const [tips, history] = output.split(/^HISTORY$/m);
  const current = linesIn([...files, tips].join('\n'));
  return { current, all: new Set([...current, ...linesIn(history)]) };
}

function entriesBelow(folder: string) {
  // out/ holds only copies that the build made.
  const entries = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.name !== 'out');
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    return [{ path, entry }, ...(entry.isDirectory() && entry.name !== '.git' ? entriesBelow(path) : [])];
  });
}
