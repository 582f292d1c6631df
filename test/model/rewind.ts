// A turn of work in a task, and the rewind that takes it back.
import { type Interruption, runAd } from './run-ad.ts';
import { stoppedIn, type Task, Violation, type World } from './world.ts';

const SUMS = `xargs -0 sh -c 'for f; do if [ -L "$f" ]; then echo "$f -> $(readlink "$f")"; elif [ -f "$f" ]; then cksum "$f"; fi; done' sh`;
/** The commit, the index, and each file that is not ignored. */
const TRACKED = `git rev-parse HEAD; git branch --show-current; git ls-files --stage
  git ls-files -zco --exclude-standard | sort -zu | ${SUMS}`;
const IGNORED = `git ls-files -zoi --exclude-standard | ${SUMS}`;

export async function playRewind(world: World, task: Task, work: () => Promise<void>) {
  const { box, random } = world;
  const inTask = (script: string) => world.sh(script, task.directory);
  const everything = () => inTask(`${TRACKED}; ${IGNORED}`);
  const expect = (invariant: string, wanted: string, found: string) => {
    if (wanted !== found) throw new Violation(invariant, `Wanted:\n${wanted}\nFound:\n${found}`);
  };
  const ad = async (...args: string[]) => (await runAd(world, args)).succeeded;

  const [before, wasStopped] = [await inTask(TRACKED), stoppedIn(task.directory)];
  // The shell is at work for as long as this runs.
  if (!(await ad('send', task.name, 'cat'))) return;
  await work();
  const isTurn = (await inTask(TRACKED)) !== before;
  await box.ad('stop', '--turn', task.name);
  await ad('wait', task.name);
  if (!isTurn) return;

  const mine = random.chance(0.5) ? `mine-${world.unique()}` : '';
  if (mine) await inTask(`echo ${mine} > ${mine}`);
  if (random.chance(0.3)) await inTask('git gc -q --prune=now');
  const [after, ignored] = [await everything(), await inTask(IGNORED)];
  const cut: Interruption = {
    signal: random.pick(['INT', 'KILL']),
    when: random.pick(['before', 'after']),
    call: random.between(1, 45),
  };
  const { succeeded, wasInterrupted } = await runAd(
    world,
    ['rewind', task.name],
    random.chance(0.3) ? cut : undefined,
  );
  if (succeeded) {
    world.tally.rewinds++;
    if (mine) expect("a rewind keeps the user's edits", mine, await inTask(`cat ${mine} || :`));
    // A merge in the turn may have taken a file off the disk, as outside a sparse checkout. Its index entry must do.
    const apart = [mine, ...(await inTask("git ls-files -t | sed -n 's/^S //p'")).split('\n')].filter(
      Boolean,
    );
    const compared = (lines: string) =>
      lines
        .split('\n')
        .filter((line) => !apart.some((path) => line.endsWith(` ${path}`)))
        .join('\n');
    expect('a rewind gives back what was there', compared(before), compared(await inTask(TRACKED)));
    expect('a rewind leaves ignored files alone', ignored, await inTask(IGNORED));
    // Its author has given that work up.
    if (random.chance(0.4)) return;
  } else if (!wasInterrupted) {
    if (!wasStopped && !stoppedIn(task.directory))
      throw new Violation('a turn can be rewound', 'It was refused');
    return expect('a refusal changes nothing', after, await everything());
  }
  if (succeeded || (await everything()) !== after) await ad('rewind', task.name, '--undo');
  expect('a rewind can be taken back', after, await everything());
}
