import { relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import { Failure, Misuse } from '../errors.ts';
import { caller, currentDirectory } from '../host/caller.ts';
import { isWithin, realPath } from '../host/files.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import { storedSessions } from '../sessions/files.ts';
import { isAlive } from '../sessions/record.ts';
import { statsOf } from '../tasks/checkpoints/snapshot.ts';
import {
  addComment,
  type Comment,
  dropComment,
  LARGEST_TEXT,
  linesIn,
  loadComments,
  readSource,
  USER,
} from '../tasks/review/comments.ts';
import type { Position } from '../tasks/review/position.ts';
import { count } from '../text/plain.ts';
import { isCurrentPane } from '../tmux/here.ts';
import { useCase } from './context.ts';
import { anywhere } from './hosts/anywhere.ts';
import { findTask } from './refs.ts';

const LONGEST = 10_000;

export const commentSchema = z.object({
  ...{ id: z.string(), path: z.string(), line: z.int(), end_line: z.int() },
  ...{ text: z.string(), author: z.string(), sent: z.boolean(), outdated: z.boolean() },
});

export function describeComment(comment: Comment, position?: Position): z.infer<typeof commentSchema> {
  return { ...comment, outdated: false, ...position, sent: comment.sent_at !== null };
}

/** Notes a comment on lines of a task's file. `place` is `path:line` or `path:line-line`. */
export const comment = anywhere(
  'comment',
  useCase(
    { input: z.object({ ref: z.string(), place: z.string(), text: z.string() }), result: commentSchema },
    async (context, { ref, place, text }) => {
      const [, typed, first, last = first] = /^(.+):([1-9]\d*)(?:-([1-9]\d*))?$/s.exec(place) ?? [];
      const [line, end_line] = [Number(first), Number(last)];
      if (!typed || end_line < line)
        throw new Misuse(`"${place}" is no place in a file.`, {
          hint: 'Write it as src/app.ts:12, or src/app.ts:12-20',
        });
      if (!text.trim()) throw new Misuse('The comment is empty.');
      if (text.length > LONGEST) throw new Misuse(`The comment is longer than ${LONGEST} characters.`);
      const task = await findTask(context, ref);
      // A second agent reads a copy, and means the lines of that.
      const directory = realPath(context.env.AD_REVIEW_COPY ?? task.directory);
      const path = pathIn(directory, typed);
      const source = path === undefined ? undefined : readSource(directory, path);
      if (path === undefined)
        throw new Failure(`${task.name} has no file ${typed}`, {
          code: 'not_found',
          hint: `See its files with: ad diff ${task.name} --stat`,
        });
      if (source === undefined || source.includes('\0'))
        throw new Failure(`${path} is no text file of up to ${LARGEST_TEXT / 1024 / 1024} MB.`);
      const { length } = linesIn(source);
      if (end_line > Math.max(length, 1)) throw new Failure(`${path} has only ${count(length, 'line')}.`);
      return describeComment(
        addComment(task, { path, line, end_line, text: text.trim(), author: author(), source }),
      );
    },
  ),
);

/** From the caller's directory if that is in the worktree, and else from its top. */
function pathIn(top: string, typed: string): string | undefined {
  const here = realPath(currentDirectory());
  return [...(isWithin(here, top) ? [here] : []), top]
    .map((folder) => realPath(resolve(folder, typed)))
    .filter((file) => isWithin(file, top))
    .map((file) => relative(top, file))
    .find((path) => statsOf(top, path));
}

function author(): string {
  const own = storedSessions(() => {}).find(
    (session) =>
      isAlive(session) &&
      isCurrentPane(session.tmux_server, session.tmux_pane_id) &&
      !adapterOf(session)?.plain,
  );
  return caller().env.AD_REVIEWER ?? own?.agent ?? USER;
}

export const dropComments = anywhere(
  'dropComments',
  useCase(
    {
      input: z.object({ ref: z.optional(z.string()), ids: z.array(z.string()) }),
      result: z.array(commentSchema),
    },
    async (context, { ref, ids }) => {
      const task = await findTask(context, ref);
      const comments = loadComments(task, context.progress.warn).filter(({ id }) => ids.includes(id));
      const unknown = ids.find((id) => !comments.some((each) => each.id === id));
      if (unknown !== undefined)
        throw new Failure(`${task.name} has no comment ${unknown}.`, {
          code: 'not_found',
          hint: `See them with: ad review ${task.name} --json`,
        });
      for (const each of comments) dropComment(task, each);
      return comments.map((each) => describeComment(each));
    },
  ),
);
