import type { Context } from '../../app/context.ts';
import { loadReview, type Review } from '../../app/review.ts';
import { sessionsOf } from '../../app/tell.ts';
import { describeError } from '../../errors.ts';
import { askGit, tryGit } from '../../git/run.ts';
import { type CountedChange, countChanges, type Workbench } from '../../git/trees.ts';
import { isInTurn } from '../../sessions/record.ts';
import { OWN_REPOSITORY } from '../../tasks/checkpoints/snapshot.ts';
import { catchUp } from '../../tasks/checkpoints/take.ts';
import { loadTimeline } from '../../tasks/checkpoints/timeline.ts';
import { rangeOfTurn, versionNow } from '../../tasks/review/changes.ts';
import { type Comment, loadComments } from '../../tasks/review/comments.ts';
import { type Content, colour, type Entry, keyOf, loadContent } from './file.ts';
import { Highlighter } from './syntax.ts';
import type { Scope, View } from './view.ts';

const KEPT = 12;
/** On one command line. */
const MOST_NAMED = 500;

/** Fills the view from git: the list of files, and the lines of each when it is wanted. */
export class Loader {
  private readonly contents = new Map<string, Promise<Content>>();
  private readonly highlighter = new Highlighter();

  constructor(
    private readonly context: Context,
    readonly bench: Workbench,
    private readonly view: View,
    private readonly onColoured: () => void,
  ) {}

  close(): void {
    this.highlighter.close();
  }

  contentOf(entry: Entry): Promise<Content> {
    const key = keyOf(entry);
    const failed = (error: unknown) => ({ lines: [], notes: [], notice: describeError(error) });
    const content = this.contents.get(key) ?? loadContent(this.bench, entry).catch(failed);
    // The one used longest ago goes first.
    this.contents.delete(key);
    this.contents.set(key, content);
    for (const old of [...this.contents.keys()].slice(0, -KEPT)) this.contents.delete(old);
    return content;
  }

  async open(index: number): Promise<void> {
    const entry = this.view.entries[index];
    this.view.show(entry ? index : 0, entry ? await this.contentOf(entry) : { lines: [], notes: [] });
    this.lookAhead();
  }

  /** Colours this file and the next, once the screen has been drawn. */
  private lookAhead(): void {
    setImmediate(async () => {
      const { entries, index } = this.view;
      for (const entry of entries.slice(index, index + 2)) {
        const content = await this.contentOf(entry);
        if (this.view.index !== index) return;
        if (!this.view.theme || content.isColoured || content.isGenerated) continue;
        await colour(content, entry.path, this.highlighter);
        this.onColoured();
      }
    });
  }

  /** Spares a search the loading of files that cannot match. */
  async mayHave(query: string): Promise<(entry: Entry) => boolean> {
    const { cwd, scratch } = this.bench;
    const { entries } = this.view;
    const trees = [...new Set(entries.flatMap(({ trees: { from, to } }) => [from, to]))];
    const paths =
      entries.length > MOST_NAMED
        ? []
        : entries.flatMap(({ path, change }) => [path, change?.from.path ?? path]);
    // What is shown as blanks or spelled out may be another character in the file.
    const [word = ''] = (query.match(/[!-~]+/g) ?? []).sort((a, b) => b.length - a.length);
    const flags = ['--files-with-matches', '-z', '--ignore-case', '--fixed-strings', '--no-color'];
    const args = ['--literal-pathspecs', 'grep', ...flags, '-e', word, ...trees, '--', ...paths];
    const { code, stdout } = await tryGit(cwd, args, { env: scratch.env });
    const found = new Set(stdout.split('\0').map((name) => name.slice(name.indexOf(':') + 1)));
    // A binary file may be shown through a diff driver.
    return ({ path, change }) =>
      code > 1 || change?.added === null || found.has(path) || found.has(change?.from.path ?? path);
  }

  /** Of those that have ended or are under way, and that there is still a checkpoint for. */
  async turns(): Promise<number[]> {
    const { task } = this.view;
    const sessions = await sessionsOf(task);
    await catchUp(task, sessions);
    const isWorking = sessions.some(isInTurn);
    const { checkpoints } = loadTimeline(task);
    const known = checkpoints.filter(
      ({ kind, turn }) => turn > 0 && (kind === 'end' || (kind === 'prompt' && isWorking)),
    );
    return [...new Set(known.map(({ turn }) => turn))];
  }

  /** Opens on the first file that is unreviewed, or with `path` on that one if it is there. */
  async setScope(scope: Scope, path?: string): Promise<void> {
    const { view } = this;
    Object.assign(view, { entries: await this.entriesOf(view.review, scope), scope });
    const same = view.entries.findIndex((entry) => entry.path === path);
    await this.open(
      same >= 0
        ? same
        : Math.max(
            0,
            view.entries.findIndex(({ file }) => file?.unreviewed),
          ),
    );
  }

  /** The marks and the comments as they are now, on the files as they were shown. */
  async reloadMarks(): Promise<void> {
    await this.take(await loadReview(this.context, this.bench, this.view.task, this.view.review));
  }

  /** The files as they are now. Nothing if none of that has changed. */
  async lookForNews(): Promise<Review | undefined> {
    const { review, task } = this.view;
    const version = await versionNow(this.bench, task);
    const ids = (comments: Comment[]) =>
      JSON.stringify(comments.map(({ id, text, sent_at }) => [id, text, sent_at]));
    const isSame =
      JSON.stringify([version.tree, version.fork, version.skipped]) ===
        JSON.stringify([review.tree, review.fork, review.skipped]) &&
      ids(loadComments(task, () => {})) === ids(review.comments.map(({ comment }) => comment));
    return isSame ? undefined : loadReview(this.context, this.bench, task, version);
  }

  /** With `unlessReading`, a file does not change under the reader, who might then mark what they have not seen. */
  async take(review: Review, { unlessReading = false } = {}): Promise<void> {
    const { view } = this;
    const [before, entries] = [view.entry, await this.entriesOf(review, view.scope)];
    const index = entries.findIndex(({ path }) => path === before?.path);
    const entry = entries[index];
    const isSame = before && entry && keyOf(before) === keyOf(entry);
    view.isStale = unlessReading && !isSame && before?.file?.unreviewed !== undefined;
    if (view.isStale) return;
    const content = entry && (await this.contentOf(entry));
    Object.assign(view, { review, entries });
    if (!content) return this.open(Math.max(0, Math.min(view.index, entries.length - 1)));
    view.index = index;
    view.layOut(content);
    this.lookAhead();
  }

  private async entriesOf(review: Review, scope: Scope): Promise<Entry[]> {
    const { bench, view } = this;
    const range =
      typeof scope === 'number' && (await rangeOfTurn(bench, view.task, loadTimeline(view.task), scope));
    const entries: Entry[] = range
      ? (await countChanges(bench, range.from, range.to)).map((change) => ({
          path: change.to.path,
          trees: range,
          change,
        }))
      : review.files.map((file): Entry => {
          const isSince = file.unreviewed && (scope === 'unreviewed' || !file.whole);
          const trees = { from: isSince ? review.reviewed : review.fork, to: review.tree };
          return { path: file.path, trees, change: isSince ? file.unreviewed : file.whole, file };
        });
    const trees = { from: review.tree, to: review.tree };
    const { skipped } = range || review;
    // Its diff would be of what git has, and not of the file. That is right only for a submodule.
    for (const { path, reason } of skipped.filter(({ reason }) => reason !== OWN_REPOSITORY))
      Object.assign(entries.find((entry) => entry.path === path) ?? {}, { change: undefined, reason });
    const left = skipped
      .filter(({ path }) => !entries.some((entry) => entry.path === path))
      .map(({ path, reason }) => ({ path, reason, trees }));
    const listed = new Set([...entries, ...left].map(({ path }) => path));
    const commented = review.comments.filter(
      ({ comment, position }) => !range && !comment.sent_at && !listed.has(position.path),
    );
    const unchanged = [...new Set(commented.map(({ position }) => position.path))].map(async (path) => {
      const change = await this.unchanged(review.tree, path);
      return { path, trees, change, reason: 'it is gone, or ignored' };
    });
    return [...entries, ...(await Promise.all(unchanged)), ...left];
  }

  /** A comment may be on a file that the task has not touched. */
  private async unchanged(tree: string, path: string): Promise<CountedChange | undefined> {
    const id = await askGit(this.bench.cwd, ['rev-parse', '--quiet', '--verify', `${tree}:${path}`], {
      env: this.bench.scratch.env,
    });
    const side = { path, mode: '100644', id: id ?? '' };
    return id ? { from: side, to: side, added: 0, removed: 0 } : undefined;
  }
}
