import { landWhenReady } from '../../app/auto/request.ts';
import type { Context } from '../../app/context.ts';
import { sendComments } from '../../app/review.ts';
import { sessionsOf } from '../../app/tell.ts';
import { Failure } from '../../errors.ts';
import { isInTurn } from '../../sessions/record.ts';
import { destinationOf } from '../../tasks/landing/stacks.ts';
import {
  addComment,
  type Comment,
  type Draft,
  dropComment,
  saveComment,
  USER,
} from '../../tasks/review/comments.ts';
import { mark } from '../../tasks/review/marks.ts';
import { count } from '../../text/plain.ts';
import { LineEditor } from '../line-editor.ts';
import type { Loader } from './loader.ts';
import { toUnreviewed } from './moves.ts';
import { linesOfItem } from './rows.ts';
import type { View } from './view.ts';

/** The keys that change something. Each throws a `Failure` where it has nothing to act on. */
export class Actions {
  private readonly dropped: Comment[] = [];
  /** What was typed before Esc, by its place. */
  private readonly drafts = new Map<string, string>();

  constructor(
    private readonly context: Context,
    private readonly view: View,
    private readonly loader: Loader,
  ) {}

  /** Pressed once too often, it takes no mark off. */
  async markFile(): Promise<void> {
    await this.setMark(true);
    await this.goOn();
  }

  async setMark(isReviewed: boolean): Promise<void> {
    const { view, loader } = this;
    const file = view.entry?.file;
    this.requireWholeFiles();
    if (!file || (isReviewed && !file.unreviewed)) return;
    await mark(loader.bench, view.task, view.review, { files: [file], isReviewed });
    await loader.reloadMarks();
  }

  markAll(): void {
    const { view, loader } = this;
    const left = view.review.files.filter(({ unreviewed }) => unreviewed).length;
    this.requireWholeFiles();
    if (left === 0) throw new Failure('Everything is reviewed.');
    const done = async () => {
      await mark(loader.bench, view.task, view.review);
      await loader.reloadMarks();
      await this.goOn();
    };
    view.prompt = { kind: 'confirm', label: `Mark ${count(left, 'file')} reviewed?`, done };
  }

  private get unsent(): number {
    return this.view.comments.filter(({ comment }) => !comment.sent_at).length;
  }

  private requireWholeFiles(): void {
    if (typeof this.view.scope === 'number')
      throw new Failure('A mark is for all of a file, not one turn. Press t first.');
  }

  /** It says that all is reviewed only on a fresh look at the files. */
  private async goOn(): Promise<void> {
    const { view, loader } = this;
    if (await toUnreviewed(view, loader)) return;
    const news = await loader.lookForNews();
    if (news) await loader.take(news);
    if (await toUnreviewed(view, loader)) {
      view.notice = 'This has changed while you were reading.';
      return;
    }
    const next = this.unsent > 0 ? `s sends ${count(this.unsent, 'comment')}` : 'm lands it';
    const leftOut = view.review.skipped.length > 0 ? ', but for what is left out' : '';
    this.view.notice = `Everything is reviewed${leftOut}. ${next}, and Tab goes to the next task.`;
  }

  /** On the chosen lines; or on a comment that is not sent, edits that. */
  comment(): void {
    const { view, loader } = this;
    const { item, task } = view;
    const edited =
      view.anchor === undefined && item?.kind === 'comment' && !item.comment.sent_at
        ? item.comment
        : undefined;
    const place = edited ?? this.chosenPlace();
    const { path, line, end_line, removed } = place;
    const key = JSON.stringify([path, line, edited?.id]);
    const lines = removed
      ? 'the removed lines'
      : end_line > line
        ? `lines ${line}-${end_line}`
        : place.source
          ? `line ${line}`
          : 'the file';
    view.prompt = {
      kind: 'text',
      label: edited ? 'Edit the comment' : `Comment on ${lines}`,
      editor: new LineEditor(this.drafts.get(key) ?? edited?.text),
      hasLines: true,
      cancelled: (text) => void this.drafts.set(key, text),
      done: async (typed) => {
        const text = typed.trim();
        if (!text) return;
        this.drafts.set(key, text);
        if (edited) saveComment(task, { ...edited, text });
        else addComment(task, { ...place, text, author: USER });
        this.drafts.delete(key);
        await loader.reloadMarks();
      },
    };
  }

  private chosenPlace(): Omit<Draft, 'text' | 'author'> {
    const { entry, content, rows, cursor, chosen } = this.view;
    if (!entry) throw new Failure('There is no file to comment on.');
    const above = rows.slice(0, cursor + 1).findLast(({ item }) => item.kind === 'lines')?.item;
    const picked = [...chosen].filter(({ kind }) => kind === 'lines').flatMap(linesOfItem);
    const lines = picked.length > 0 ? picked : linesOfItem(above);
    const present = content.lines.filter(({ sign }) => sign !== '-');
    const about = { path: entry.path, source: present.map(({ text }) => `${text}\n`).join('') };
    const kept = lines.filter(({ sign }) => sign !== '-');
    const [first, last] = [lines[0], lines.at(-1)];
    if (kept.length > 0 || !first || !last)
      return { ...about, line: kept[0]?.now ?? 1, end_line: kept.at(-1)?.now ?? 1 };
    const below = Math.min(last.now, present.length);
    const removed = lines.map(({ text }) => text.replace(/\r$/, ''));
    return { ...about, removed, line: below || first.old, end_line: below || last.old };
  }

  async drop(): Promise<void> {
    const { item, task } = this.view;
    if (item?.kind !== 'comment')
      throw new Failure('x drops the comment that the cursor is on. C goes to the next.');
    dropComment(task, item.comment);
    this.dropped.push(item.comment);
    await this.loader.reloadMarks();
    this.view.notice = 'Dropped. u brings it back.';
  }

  async undrop(): Promise<void> {
    const comment = this.dropped.pop();
    if (!comment) throw new Failure('No comment has been dropped.');
    saveComment(this.view.task, comment);
    await this.loader.reloadMarks();
  }

  async send(): Promise<void> {
    const { task } = this.view;
    if (this.unsent === 0) throw new Failure('There is no comment to send. c writes one.');
    const sent = await sendComments(this.context, { ref: task.id });
    await this.loader.reloadMarks();
    this.view.notice = `Sent ${count(sent, 'comment')} to ${task.name}. Tab goes to the next task.`;
  }

  /** In the background, so that the user can go on to the next. */
  async land(): Promise<void> {
    const { view, loader } = this;
    const news = await loader.lookForNews();
    if (news) await loader.take(news);
    const { task, review } = view;
    const left = review.files.filter(({ unreviewed }) => unreviewed).length;
    const isWorking = (await sessionsOf(task)).some(isInTurn);
    const doubts = [
      isWorking && 'whatever its agent has yet to do',
      left > 0 && `${count(left, 'file')} unreviewed`,
      review.skipped.length > 0 && `${count(review.skipped.length, 'file')} left out`,
      this.unsent > 0 && `${count(this.unsent, 'comment')} not sent`,
    ].filter(Boolean);
    const done = async () => {
      // The answer was about the files as they were.
      if (await loader.lookForNews()) return this.land();
      await landWhenReady(this.context, { refs: [task.id] });
      view.notice = `${task.name} lands once its tests pass. Tab goes to the next task.`;
    };
    const label = `Land ${task.name} on ${destinationOf(task)}${doubts.length > 0 ? `, with ${doubts.join(' and ')}` : ''}?`;
    view.prompt = { kind: 'confirm', label, done };
  }
}
