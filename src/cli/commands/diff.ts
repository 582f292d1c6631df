import { InvalidArgumentError, Option } from 'commander';
import { changedFiles, showDiff } from '../../app/diff.ts';
import { rewind } from '../../app/rewind.ts';
import { abridge, count, oneLine } from '../../text/plain.ts';
import { carefully, type SharedOptions } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { wholeNumberOrZero } from '../input.ts';
import { note, printJson, printResult } from '../output.ts';

interface DiffOptions extends SharedOptions {
  stat?: boolean;
  turn?: number | 'last';
  unreviewed?: boolean;
}

function turn(text: string): number | 'last' {
  if (/^(last|[1-9]\d{0,8})$/.test(text)) return text === 'last' ? text : Number(text);
  throw new InvalidArgumentError('Give "last", or the number of a turn. The first is 1.');
}

export const diffCommand = define(
  'diff',
  "Show a task's changes against its base, uncommitted ones too",
  'ad diff login',
  'ad diff login --turn last --stat',
  'ad diff login search',
)
  .argument('[ref]', REF_OR_HERE)
  .argument('[other]', "a second task; the diff leads from the first one's files to its")
  .addOption(
    new Option('--turn <n|last>', 'show only what that turn changed').argParser(turn).conflicts('unreviewed'),
  )
  .option('--unreviewed', 'show only what has changed since you marked it reviewed')
  .option('--stat', 'show only how much each file changed')
  .option('--json', 'print how much each file changed as JSON')
  .action(async (ref: string | undefined, other: string | undefined, options: DiffOptions) => {
    const input = { ...options, ref, other };
    if (options.json) printJson(await carefully(changedFiles, input, options));
    else if (!(await carefully(showDiff, input, options))) process.exitCode = 1;
  });

export const rewindCommand = define(
  'rewind',
  "Take back a task's last turn: its commits and its files",
  'ad rewind login',
  'ad rewind login --to 2',
  'ad rewind login --undo',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--to <turn>', 'go to exactly the end of that turn; 0 is the start', wholeNumberOrZero)
  .option('--undo', 'take the last rewind back')
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, options: SharedOptions & { to?: number; undo?: boolean }) => {
    const result = await carefully(rewind, { ...options, ref }, options);
    const { name, position, commit, changed, overwritten } = result;
    printResult(
      options,
      result,
      () => `${name} is ${position}, at ${commit.slice(0, 7)}; ${count(changed.length, 'file')} changed`,
    );
    if (changed.length > 0 && !options.json)
      note(`Changed: ${oneLine(abridge(changed, 10).join(', '), 1000)}`);
    if (!options.undo || overwritten.length > 0) note(`To take this back: ad rewind ${name} --undo`);
  });
