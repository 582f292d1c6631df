import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { gitFolderOf } from '../../git/worktrees.ts';
import { readText } from '../../host/files.ts';
import { loadSession, sessionPath } from '../../sessions/files.ts';
import { isAlive } from '../../sessions/record.ts';
import { transcriptOf } from '../../sessions/transcripts/open.ts';
import { wasPrompted } from '../../sessions/transcripts/prompts.ts';
import { type LogEvent, readLog } from '../../store/log.ts';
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
/** A comment is marked as sent only after its agent has taken it. */
const SENDING_MS = 30_000;
const STOPS = ['idle_prompt', 'done', 'error'];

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
  /** The session that was at work when it was sent, and may only have put it in line. */
  queued_in: z.optional(z.string()),
  /** The file as it was, by which its lines are found again. */
  source: z.string(),
  /** It is about these lines, which the task has taken out just above `line`. */
  removed: z.optional(z.array(z.string())),
});

export type Comment = z.infer<typeof schema>;
export type Draft = Pick<Comment, 'path' | 'line' | 'end_line' | 'text' | 'author' | 'source' | 'removed'>;

export function commentsFolder(task: Task): string {
  const gitDir = gitFolderOf(task.directory);
  if (gitDir) return join(gitDir, 'ad-comments');
  throw worktreeGone(task);
}

/** By file, and then by line. */
export function loadComments(task: Task, warn: Warn): Comment[] {
  const comments = gitFolderOf(task.directory) ? loadRecords(commentsFolder(task), schema, warn) : [];
  const events = comments.some(({ queued_in }) => queued_in) ? readLog() : [];
  for (const comment of comments) if (wasDropped(comment, events)) comment.sent_at = null;
  return comments.sort(
    (a, b) => a.path.localeCompare(b.path) || a.line - b.line || a.created_at.localeCompare(b.created_at),
  );
}

export function hasUnsentComments(task: Task): boolean {
  return loadComments(task, () => {}).some(({ sent_at }) => !sent_at);
}

/** A conversation that ends forgets the messages that were waiting. Its transcript tells which it had taken up. */
function wasDropped({ queued_in, sent_at, text }: Comment, events: LogEvent[]): boolean {
  if (!queued_in || !sent_at) return false;
  const stops = events.flatMap(({ session_id, time, state }) =>
    session_id === queued_in && time > sent_at && STOPS.includes(String(state)) ? [state] : [],
  );
  const session = loadSession(sessionPath(queued_in), () => {});
  const transcript = session && transcriptOf(session);
  if (!transcript) return stops.length > 0 && stops[0] !== 'idle_prompt';
  if (isAlive(session) && stops.every((state) => state === 'idle_prompt')) return false;
  return !wasPrompted(transcript, text, Date.parse(sent_at) - SENDING_MS);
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

export function markSent(task: Task, comments: Comment[], queued_in?: string): void {
  const sent_at = new Date().toISOString();
  for (const comment of comments) saveComment(task, { ...comment, sent_at, queued_in });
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
