import { comment, dropComments } from '../../app/comment.ts';
import { findTaskAnywhere } from '../../app/refs.ts';
import { markAllReviewed, type ReviewResult, review, sendComments } from '../../app/review.ts';
import { describeSkipped } from '../../tasks/checkpoints/snapshot.ts';
import { placeName } from '../../tasks/review/message.ts';
import { count, oneLine, plain } from '../../text/plain.ts';
import { carefully, commandContext, type SharedOptions } from '../context.ts';
import { define, REF, REF_OR_HERE } from '../define.ts';
import { readInput } from '../input.ts';
import { note, print, printJson, printResult } from '../output.ts';

interface Options extends SharedOptions {
  send?: boolean;
  done?: boolean;
  by?: string;
  drop?: string[];
}

function commentLines(comments: ReviewResult['comments']): string[] {
  return comments.flatMap((each) => [
    `${each.id}  ${oneLine(placeName(each), 500)}  ${oneLine(each.author)}${each.sent ? ', sent' : ''}${each.outdated ? ', its lines have changed' : ''}`,
    plain(each.text).replace(/^/gm, '    '),
  ]);
}

function summaryOf({ name, files, comments, skipped }: ReviewResult): string[] {
  const sizeOf = ({ added, removed }: ReviewResult['files'][number]) =>
    added === null ? 'binary' : `+${added} -${removed}`;
  return [
    ...files.map((file) => `${file.reviewed ? '✓' : ' '} ${oneLine(file.path, 500)}  ${sizeOf(file)}`),
    ...(files.length === 0 ? [`${name} has no changes.`] : []),
    ...(skipped.length > 0 ? [plain(`Left out: ${describeSkipped(skipped)}`)] : []),
    ...commentLines(comments),
  ];
}

export const reviewCommand = define(
  'review',
  "Read a task's changes, mark them reviewed, and comment on them",
  'ad review login',
  'ad review login --by codex',
  'ad review login --send --done',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--by <agent>', 'have that agent read a copy of the changes, and leave comments')
  .option('--drop <id>', 'drop that comment; may be repeated', (id: string, ids: string[] = []) => [
    ...ids,
    id,
  ])
  .option('--send', 'send the unsent comments to its agent, as one message')
  .option('--done', 'mark everything reviewed')
  .option('--json', 'print the files and the comments as JSON')
  .action(async (typed: string | undefined, options: Options) => {
    const { by, drop, send, done, json } = options;
    const task = await findTaskAnywhere(commandContext(options), typed);
    const [ref, { name }] = [task.id, task];
    const isOnlyLooking = by === undefined && !drop && !send && !done;
    if (isOnlyLooking && !json && process.stdin.isTTY && process.stdout.isTTY) {
      const { reviewOnScreen } = await import('../../picker/review/open.ts');
      return reviewOnScreen(commandContext(options), task);
    }
    const say = json ? note : print;
    if (drop)
      say(
        `Dropped ${count((await carefully(dropComments, { ref, ids: drop }, options)).length, 'comment')}.`,
      );
    const opinion =
      by === undefined
        ? undefined
        : await carefully((await import('../../app/second-opinion.ts')).secondOpinion, { ref, by }, options);
    // What the agent changes for the comments must not pass for reviewed.
    if (done)
      await carefully(markAllReviewed, { ref }, options).then(() =>
        say(`All of ${name} is marked reviewed.`),
      );
    const sent = send ? await carefully(sendComments, { ref }, options) : undefined;
    if (sent !== undefined)
      say(sent > 0 ? `Sent ${count(sent, 'comment')} to ${name}.` : `${name} has no unsent comment.`);
    if (!json && !isOnlyLooking && !opinion) return;
    const result = await carefully(review, { ref }, options);
    if (json) return printJson({ ...result, sent, reply: opinion?.reply });
    if (!opinion) return summaryOf(result).forEach(print);
    const left = result.comments.filter(({ id }) => opinion.comments.includes(id));
    [...commentLines(left), plain(opinion.reply)].filter(Boolean).forEach(print);
    note(
      `${opinion.agent} has left ${count(left.length, 'comment')}.${left.length > 0 && !send ? ` To keep or drop each: ad review ${name}` : ''}`,
    );
  });

export const commentCommand = define(
  'comment',
  "Note a comment on lines of a task's file, to be sent with the others",
  'ad comment login src/login.ts:12 "This can be null"',
  'ad comment login src/login.ts:20-28 "Move this into a function"',
)
  .argument('<ref>', REF)
  .argument('<place>', 'path:line, or path:line-line')
  .argument('<text...>', 'the comment; - reads it from standard input')
  .option('--json', 'print the comment as JSON')
  .action(async (ref: string, place: string, words: string[], options: SharedOptions) => {
    const text = words.join(' ') === '-' ? await readInput('-') : words.join(' ');
    const result = await comment(commandContext(options), { ref, place, text });
    printResult(options, result, ({ id }) => `Noted as ${id}, on ${oneLine(placeName(result), 500)}`);
  });
