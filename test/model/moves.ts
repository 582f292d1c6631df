// What people and agents do without ad. A move that git refuses, as over a dirty file, does nothing.
import { newLine } from './work.ts';
import { branchOf, stoppedIn, type Task, type World } from './world.ts';

type Tools = {
  world: World;
  task: Task;
  /** A new line of work, quoted for sh. */
  line: () => string;
  /** Makes the names of files and commits unique. */
  n: number;
};

export type Move = {
  name: string;
  weight: number;
  /** `main` is the primary checkout, for a move that needs it to show that branch. */
  where: 'task' | 'primary' | 'main' | 'elsewhere';
  /** It ends a rebase or merge that has stopped. Other moves wait for that. */
  ends?: boolean;
  /** It rewrites history, so whatever it drops is the user's doing. */
  rewrites?: boolean;
  /** It does nothing unless the base has moved. */
  catchesUp?: boolean;
  commits?: boolean;
  script: (tools: Tools) => string;
};

type Script = Move['script'];

const MODULE = 'module=$(cd src; ls module*.sh | head -n 1)';
const ODD_NAMES = ['with space', '-dash', 'naïve ò', 'quote"d', 'star*', 'new\nline', 'back\\slash'];

const note: Script = ({ line, n }) => `echo ${line()} > notes/${n}.txt`;
const changelog: Script = ({ line }) => `echo ${line()} >> CHANGES.txt`;
const text: Script = (tools) => tools.world.random.pick([note, note, changelog])(tools);

/** Each passes the tests alone, though an import and a rename do not together. */
const SOUND_EDITS: Record<string, Script> = {
  'a note': note,
  'a line of the changelog': changelog,
  'a replaced line': ({ line }) => `echo ${line()} > notes/settings.txt`,
  'an import': ({ line, n }) => `${MODULE}; printf '%s\\n' ${line()} ". ./$module" > src/use-${n}.sh`,
  'a rename, with its imports': ({ line, n }) => `${MODULE}; mv src/$module src/module-${n}.sh
    echo ${line()} >> src/module-${n}.sh
    for file in $(grep -lF "./$module" src/*.sh); do
      source=$(sed "s/$module/module-${n}.sh/" $file); echo "$source" > $file
    done`,
};

const BREAKING_EDITS: Record<string, Script> = {
  'a failing source': ({ line, n }) => `printf '%s\\n' ${line()} false > src/bad-${n}.sh`,
  'a failing plugin': ({ line, n }) =>
    `mkdir -p plugins; printf '%s\\n' ${line()} false > plugins/bad-${n}.sh`,
  'a rename, without its imports': ({ n }) => `${MODULE}; mv src/$module src/module-${n}.sh`,
  'an import of an ignored file': ({ line, n }) => `mkdir -p src/lib; echo ${line()} > src/lib/${n}.sh
    echo '. ./lib/${n}.sh' > src/use-${n}.sh`,
};

const commitsOf = (edits: Record<string, Script>, weight: number) =>
  Object.entries(edits).map(
    ([name, edit]): Move => ({
      name: `commit ${name}`,
      weight,
      where: 'task',
      commits: true,
      script: (tools) => `${edit(tools)}\ncommit -m 'feat: change ${tools.n}'`,
    }),
  );

const nest =
  (folder: string): Script =>
  ({ line, n }) =>
    `git init -q --template= ${folder}${n}; cd ${folder}${n}
    echo ${line()} > file; commit -m first; echo ${line()} > file; commit -m second`;

const hasCommits = (task: Task) =>
  `[ -n "$(git rev-list -1 --ignore-missing ${task.branch} ^${task.base})" ]`;

const IN_A_TASK: Omit<Move, 'where'>[] = [
  {
    name: 'commit a change of indentation',
    weight: 4,
    script: ({ task, n }) => `for file in $(grep -l ' by ${task.authors[0]}$' *.txt notes/* src/*.sh); do
        indented=$(sed '/ by ${task.authors[0]}$/s/^/  /' $file); echo "$indented" > $file
      done
      commit -m 'fix: indent ${n}'`,
  },
  {
    name: 'amend',
    weight: 2,
    rewrites: true,
    script: (tools) => `if ${hasCommits(tools.task)}; then ${text(tools)}; commit --amend --no-edit; fi`,
  },
  {
    name: 'commit a fixup!',
    weight: 2,
    script: (tools) => `if ${hasCommits(tools.task)}; then ${text(tools)}; commit --fixup HEAD; fi`,
  },
  {
    name: 'merge the base',
    weight: 2,
    catchesUp: true,
    script: ({ task }) => `git merge -q --no-edit ${task.base} || :`,
  },
  {
    name: 'merge the base, with a fix in the merge commit',
    weight: 5,
    catchesUp: true,
    script: (tools) => `git merge -q --no-ff --no-commit ${tools.task.base} || :
      if git rev-parse -q --verify MERGE_HEAD; then keep_both; ${note(tools)}; commit --no-edit; fi`,
  },
  {
    name: 'rebase',
    weight: 2,
    catchesUp: true,
    rewrites: true,
    script: ({ task }) => `git rebase -q ${task.base} || :`,
  },
  { name: 'stash', weight: 1, script: (tools) => `${text(tools)}; git stash -qu` },
  { name: 'pop a stash', weight: 0.5, script: () => 'git stash pop -q || keep_both' },
  { name: 'leave an edit', weight: 1, script: text },
  {
    name: 'stage an edit, and replace it',
    weight: 1,
    script: ({ line }) => `echo ${line()} > notes/settings.txt; stage; echo ${line()} > notes/settings.txt`,
  },
  {
    name: 'leave an ignored file',
    weight: 2,
    script: ({ world, line, n }) => `echo ${line()} >> ${world.random.pick(['.env', `${n}.log`])}`,
  },
  {
    name: 'write an odd name and a link',
    weight: 1.5,
    script: ({ world, line, n }) => `echo ${line()} > './${world.random.pick(ODD_NAMES)}${n}'
      ln -s ${line()} link-${n}
      ${world.random.pick([`commit -m 'feat: add ${n}'`, ''])}`,
  },
  { name: 'nest a repository', weight: 0.7, script: nest('nested-') },
  { name: 'nest an ignored repository', weight: 1.3, script: nest('vendor/') },
];

export const COMMIT_ON_MAIN: Move = {
  name: 'commit on main',
  weight: 4,
  where: 'main',
  script: (tools) => `${text(tools)}; commit -m 'docs: change ${tools.n}'`,
};

const ON_THE_BASE: Move[] = [
  COMMIT_ON_MAIN,
  {
    name: "cherry-pick the task's first commit to main",
    weight: 4,
    where: 'main',
    script: ({ task }) => `first=$(git rev-list --no-merges main..${task.branch} | tail -n 1)
      [ -z "$first" ] || git cherry-pick $first || git cherry-pick --abort || :`,
  },
  { name: 'leave an edit on main', weight: 1, where: 'main', script: text },
  { name: 'push main', weight: 1, where: 'main', script: () => 'git push -q origin main || :' },
  {
    name: 'git pull --rebase',
    weight: 3,
    where: 'main',
    rewrites: true,
    script: () => 'git pull -q --rebase || :',
  },
  { name: 'switch to the old branch', weight: 1.5, where: 'main', script: () => 'git switch -q old || :' },
  { name: 'switch to main', weight: 1, where: 'primary', script: () => 'git switch -q main || :' },
  {
    name: 'a teammate pushes, and it is fetched',
    weight: 4,
    where: 'elsewhere',
    script: (tools) => `(as_teammate; ${text(tools)}; commit -m 'docs: change ${tools.n}'; git push -q)
      git fetch -q`,
  },
  {
    name: 'a teammate squashes the task into the upstream, and it is fetched',
    weight: 1.5,
    where: 'elsewhere',
    script: ({ world, task, n }) => `(as_teammate
        git fetch -q '${world.box.repo}' ${task.branch}
        if git merge -q --squash FETCH_HEAD && commit -m 'feat: squash ${n}' && passes . main; then git push -q; fi)
      git fetch -q`,
  },
];

export const ABORT = 'git rebase --abort || git merge --abort';

const stopsAndEnds = (where: 'task' | 'primary'): Move[] => [
  {
    name: 'start a rebase, and pause it',
    weight: 0.7,
    where,
    script: () => `GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD || :`,
  },
  { name: 'abort', weight: 4, where, ends: true, script: () => ABORT },
  {
    name: 'keep both sides, and continue',
    weight: 6,
    where,
    ends: true,
    rewrites: true,
    script: () => 'keep_both; git rebase --continue || git merge --continue || :',
  },
];

/** What an agent does when its task is handed back. Without it, most sequences would be a row of refusals. */
export const MEND: Move = {
  name: 'merge the base, and mend the tests',
  weight: 1,
  where: 'task',
  script: ({ task, n }) => `commit -m 'feat: finish ${n}'
    git merge -q --no-edit ${task.base} || { keep_both; commit -m 'fix: settle ${n}'; }
    git rm -qf --sparse --ignore-unmatch '*/bad-*' 'src/use-*'
    ${MODULE}; echo ". ./$module" > src/main.sh
    commit -m 'fix: mend ${n}'`,
};

export const COMMITS = [...commitsOf(SOUND_EDITS, 2), ...commitsOf(BREAKING_EDITS, 0.8)];

export const MOVES: Move[] = [
  ...COMMITS,
  ...IN_A_TASK.map((move): Move => ({ ...move, where: 'task' })),
  ...ON_THE_BASE,
  ...stopsAndEnds('task'),
  ...stopsAndEnds('primary'),
];

const checkoutFor = (world: World, move: Move, task: Task) =>
  move.where === 'task' ? task.directory : world.box.repo;

export function isPossible(world: World, move: Move, task: Task) {
  if (move.where === 'elsewhere') return true;
  const checkout = checkoutFor(world, move, task);
  if (stoppedIn(checkout)) return move.ends === true;
  return !move.ends && (move.where !== 'main' || branchOf(checkout) === 'main');
}

export async function makeMove(world: World, move: Move, task: Task) {
  const author = move.where === 'task' ? task.authors[0] : 'user';
  world.steps.push(
    `${move.where === 'task' ? task.name : 'primary'}: ${move.name.replace('the task', task.name)}`,
  );
  const line = () => `'${newLine(world, author)}'`;
  await world.sh(move.script({ world, task, line, n: world.unique() }), checkoutFor(world, move, task));
  if (move.commits) task.commits++;
}
