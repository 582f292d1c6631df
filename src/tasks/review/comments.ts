import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { diffArrays } from 'diff';
import * as z from 'zod/mini';
import { gitFolderOf } from '../../git/worktrees.ts';
import { readText } from '../../host/files.ts';
import { loadRecords, type Warn } from '../../store/read.ts';
import { saveRecord } from '../../store/write.ts';
import { statsOf } from '../checkpoints/snapshot.ts';
import type { Task } from '../record.ts';
import { worktreeGone } from '../worktree-state.ts';

// One file each, in the worktree's own git folder: an agent's sandbox may write there, and it moves with the task.

export const USER = 'user';
/** Of a file that is shown whole, and that a comment can follow. */
export const LARGEST_TEXT = 2 * 1024 * 1024;
const SENT_KEPT = 200;
/** Past this many changed lines, a comment's line is only searched for. */
const MOST_EDITS = 1500;

const schema = z.object({
  schema_version: z.literal(1),
  id: z.string().check(z.regex(/^\w+$/)),
  path: z.string(),
  /** Both count in `source`. */
  line: z.int(),
  end_line: z.int(),
  text: z.string(),
  author: z.string(),
  created_at: z.string(),
  sent_at: z.nullable(z.string()),
  /** The file as it was, by which its lines are found again. */
  source: z.string(),
  /** It is about these lines, which the task has taken out just above `line`. */
  removed: z.optional(z.array(z.string())),
});

export type Comment = z.infer<typeof schema>;
export type Draft = Pick<Comment, 'path' | 'line' | 'end_line' | 'text' | 'author' | 'source' | 'removed'>;

/** Where a comment is in some version of its file. */
export interface Position {
  path: string;
  line: number;
  end_line: number;
  /** Its lines have changed, or gone. */
  outdated: boolean;
}

export function commentsFolder(task: Task): string {
  const gitDir = gitFolderOf(task.directory);
  if (gitDir) return join(gitDir, 'ad-comments');
  throw worktreeGone(task);
}

/** By file, and then by line. */
export function loadComments(task: Task, warn: Warn): Comment[] {
  const comments = gitFolderOf(task.directory) ? loadRecords(commentsFolder(task), schema, warn) : [];
  return comments.sort(
    (a, b) => a.path.localeCompare(b.path) || a.line - b.line || a.created_at.localeCompare(b.created_at),
  );
}

export function saveComment(task: Task, comment: Comment): Comment {
  saveRecord(join(commentsFolder(task), `${comment.id}.json`), comment);
  return comment;
}

export function addComment(task: Task, draft: Draft): Comment {
  const id = randomBytes(4).toString('hex');
  return saveComment(task, {
    schema_version: 1,
    id,
    ...draft,
    created_at: new Date().toISOString(),
    sent_at: null,
  });
}

export function dropComment(task: Task, { id }: Comment): void {
  rmSync(join(commentsFolder(task), `${id}.json`), { force: true });
}

export function markSent(task: Task, comments: Comment[]): void {
  const sent_at = new Date().toISOString();
  for (const comment of comments) saveComment(task, { ...comment, sent_at });
  const sent = loadComments(task, () => {}).filter((each) => each.sent_at && each.sent_at < sent_at);
  sent.sort((a, b) => (b.sent_at ?? '').localeCompare(a.sent_at ?? ''));
  for (const old of sent.slice(SENT_KEPT)) dropComment(task, old);
}

export function linesIn(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}

/** Nothing unless it is an ordinary file, and small enough. */
export function readSource(directory: string, path: string): string | undefined {
  const stats = statsOf(directory, path);
  return stats?.isFile() && stats.size <= LARGEST_TEXT ? readText(join(directory, path)) : undefined;
}

export function positionIn({ path, line, end_line, source }: Comment, lines: string[]): Position {
  // A line that is only indented anew is the same line.
  const [before = [], after = []] = [linesIn(source), lines].map((each) => each.map((text) => text.trim()));
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS }) ?? [];
  const counts = [before, after].map(tally);
  const isUnique = (text = '') => text !== '' && counts.every((each) => each.get(text) === 1);
  const follow = (index: number): number => {
    let [old, now, fallback] = [0, 0, index];
    for (const [at, { added, removed, count }] of parts.entries()) {
      if (!added && index < old + count) {
        if (!removed) return now + index - old;
        const next = parts[at + 1];
        fallback = now + (next?.added ? Math.min(index - old, next.count - 1) : 0);
        break;
      }
      if (!added) old += count;
      if (!removed) now += count;
    }
    // It may have moved.
    return isUnique(before[index]) ? after.indexOf(before[index] ?? '') : fallback;
  };
  // Where like blocks have changed places, a diff pairs a line with its twin. A line above that has none tells them apart.
  const anchor = before.slice(0, line).findLastIndex(isUnique);
  const shift = anchor < 0 ? 0 : after.indexOf(before[anchor] ?? '') - anchor;
  if (anchor >= 0 && before.slice(anchor, end_line).every((text, at) => text === after[anchor + shift + at]))
    return { path, line: line + shift, end_line: end_line + shift, outdated: false };

  const first = Math.max(0, Math.min(follow(line - 1), after.length - 1));
  const last = Math.max(first, Math.min(follow(end_line - 1), after.length - 1));
  const isElsewhere = anchor >= 0 && after.slice(0, first + 1).findLastIndex(isUnique) !== anchor + shift;
  const hasChanged = after.slice(first, last + 1).join('\n') !== before.slice(line - 1, end_line).join('\n');
  return { path, line: first + 1, end_line: last + 1, outdated: hasChanged || isElsewhere };
}

function tally(lines: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of lines) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}

/** In the worktree. `fresh` are the files that the task has added, or renamed from another path. */
export function positionNow(
  { directory }: Task,
  comment: Comment,
  fresh: { path: string; from: string }[],
): Position {
  const { path, line, end_line, source, removed } = comment;
  const text = readSource(directory, path);
  if (text !== undefined && source) return positionIn(comment, linesIn(text));
  // git knows nothing of a name that only the task had, so that file is looked for by its lines.
  const own = new Set(linesIn(source).filter((each) => each.trim()));
  const likenessOf = (other: { path: string; from: string }) =>
    other.from === path && other.path !== path
      ? 2
      : new Set(linesIn(readSource(directory, other.path) ?? '').filter((each) => own.has(each))).size /
        own.size;
  const scores = text === undefined && own.size > 0 ? fresh.map(likenessOf) : [];
  const best = Math.max(0, ...scores);
  const renamed = best > 0.5 && fresh[scores.indexOf(best)]?.path;
  if (renamed)
    return { ...positionIn(comment, linesIn(readSource(directory, renamed) ?? '')), path: renamed };
  return { path, line, end_line, outdated: !removed };
}
