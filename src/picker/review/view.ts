import type { Review } from '../../app/review.ts';
import type { Task } from '../../tasks/record.ts';
import type { LineEditor } from '../line-editor.ts';
import type { Content, Entry, Line } from './file.ts';
import type { Theme } from './paint.ts';
import { type Item, linesOfItem, type Placed, type Row, rowsOf, type Shape } from './rows.ts';

/** A number is one turn. */
export type Scope = 'unreviewed' | 'everything' | number;

export type Prompt =
  | {
      kind: 'text';
      label: string;
      editor: LineEditor;
      hasLines?: boolean;
      done(text: string): unknown;
      cancelled?(text: string): void;
    }
  | { kind: 'confirm'; label: string; done(): unknown };

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

const LIST_BESIDE_FROM = 120;
const SPLIT_FROM = 130;
const MARGIN = 3;

const clamp = (value: number, most: number): number => Math.max(0, Math.min(value, most));

/** What the review screen shows, and where its cursor is. It reads nothing and draws nothing. */
export class View {
  scope: Scope = 'unreviewed';
  entries: Entry[] = [];
  index = 0;
  content: Content = { lines: [], notes: [] };
  rows: Row[] = [];
  cursor = 0;
  top = 0;
  /** The row at which a range begins. */
  anchor: number | undefined;
  panel: 'diff' | 'files' | 'help' = 'diff';
  prompt: Prompt | undefined;
  notice = '';
  query = '';
  /** Left out, it goes by the width. */
  wantsSplit: boolean | undefined;
  /** The file on the screen has changed since it was loaded. */
  isStale = false;
  size = { columns: 80, lines: 24 };
  theme: Theme | undefined;
  private readonly unfolded = new WeakMap<Content, Set<Line>>();

  constructor(
    readonly task: Task,
    public review: Review,
  ) {}

  get entry(): Entry | undefined {
    return this.entries[this.index];
  }

  get item(): Item | undefined {
    return this.rows[this.cursor]?.item;
  }

  /** Those not yet sent, and those of the last message. Older ones have been dealt with. */
  get comments(): Placed[] {
    const last = this.review.comments
      .map(({ comment }) => comment.sent_at ?? '')
      .sort()
      .at(-1);
    return this.review.comments.filter(({ comment }) => !comment.sent_at || comment.sent_at === last);
  }

  /** The diff's first line is the file's name. */
  get boxes(): { list: Box; diff: Box } {
    const { columns, lines } = this.size;
    const height = Math.max(0, lines - 2);
    if (columns >= LIST_BESIDE_FROM && this.panel !== 'files') {
      const width = Math.min(44, Math.floor(columns / 4));
      return {
        list: { left: 0, top: 1, width, height },
        diff: { left: width + 1, top: 1, width: columns - width - 1, height },
      };
    }
    const listed =
      this.panel === 'files'
        ? height
        : Math.min(this.entries.length, Math.max(0, Math.floor((lines - 12) / 3)));
    return {
      list: { left: 0, top: 1, width: columns, height: listed },
      diff: { left: 0, top: 1 + listed, width: columns, height: height - listed },
    };
  }

  get height(): number {
    return Math.max(1, this.boxes.diff.height - 1);
  }

  get firstListed(): number {
    const { height } = this.boxes.list;
    return clamp(this.index - Math.floor((height - 1) / 2), this.entries.length - height);
  }

  get shape(): Shape {
    const { width } = this.boxes.diff;
    const { lines } = this.content;
    // Half of the screen would be blank for a file that is new or deleted.
    const hasSides = lines.some(({ sign }) => sign !== lines[0]?.sign);
    return { width, isSplit: hasSides && (this.wantsSplit ?? width >= SPLIT_FROM) };
  }

  /** The items from the anchor to the cursor. */
  get chosen(): Set<Item> {
    const [from = 0, to = 0] = [this.anchor ?? this.cursor, this.cursor].sort((a, b) => a - b);
    return new Set(this.rows.slice(from, to + 1).map(({ item }) => item));
  }

  private get opened(): Set<Line> {
    if (!this.unfolded.has(this.content)) this.unfolded.set(this.content, new Set());
    return this.unfolded.get(this.content) as Set<Line>;
  }

  /** Shows a file from its start. */
  show(index: number, content: Content): void {
    Object.assign(this, { index, content, rows: [], cursor: 0, top: 0 });
    this.layOut();
    const first = this.rows.findIndex(({ item }) => isChange(item));
    this.moveTo(first < this.height - MARGIN ? first : 0);
  }

  /** Works out the rows again, with the cursor on the same thing and at the same height. */
  layOut(content = this.content): void {
    const { item } = this;
    const above = this.cursor - this.top;
    const near = this.rows
      .slice(0, this.cursor + 1)
      .findLast((row) => linesOfItem(row.item).length > 0)?.item;
    const line = near?.kind === 'fold' ? near.lines[0] : linesOfItem(near).at(-1);
    this.content = content;
    const own = this.comments.filter(({ position }) => position.path === this.entry?.path);
    this.rows = rowsOf(content, own, this.opened, this.shape);
    const places: ((each: Item) => boolean)[] = [
      (each) => each.kind === 'comment' && item?.kind === 'comment' && each.comment.id === item.comment.id,
      (each) => line !== undefined && linesOfItem(each).includes(line),
      (each) => linesOfItem(each).some(({ now }) => now >= (line?.now ?? 0)),
    ];
    const cursor =
      places.map((isIt) => this.rows.findIndex((row) => isIt(row.item))).find((at) => at >= 0) ?? 0;
    Object.assign(this, { anchor: undefined, top: cursor - above });
    this.moveTo(cursor, 0);
  }

  moveTo(row: number, margin = Math.min(MARGIN, Math.floor(this.height / 4))): void {
    const { height, rows } = this;
    this.cursor = clamp(row, rows.length - 1);
    const top = Math.min(Math.max(this.top, this.cursor + margin + 1 - height), this.cursor - margin);
    this.top = clamp(top, rows.length - height);
  }

  /** To the next item, or through one that is taller than the screen. */
  step(direction: number): void {
    let row = this.cursor + direction;
    while ((this.rows[row]?.part ?? 0) > 0 && Math.abs(row - this.cursor) < this.height / 2) row += direction;
    this.moveTo(row);
  }

  /** With `keepsHeight` the cursor goes along; without, only as far as it must. */
  scroll(rows: number, keepsHeight = true): void {
    this.top = clamp(this.top + rows, this.rows.length - this.height);
    const inView = Math.min(Math.max(this.cursor, this.top), this.top + this.height - 1);
    this.moveTo(keepsHeight ? this.cursor + rows : inView, 0);
  }

  /** Brings a row to the upper part of the screen, unless it is well in view. */
  jumpTo(row: number): void {
    if (row < this.top || row >= this.top + this.height - 2 * MARGIN)
      this.top = row - Math.floor(this.height / 4);
    this.moveTo(row);
  }

  /** Of a generated file, only the changes are shown at first. */
  unfold(lines: Line[]): void {
    const changed =
      this.content.isGenerated && this.opened.size === 0 ? lines.filter(({ sign }) => sign !== ' ') : [];
    for (const line of changed.length > 0 ? changed : lines) this.opened.add(line);
    this.layOut();
  }

  reveal(line: Line): void {
    const rowOf = () => this.rows.findIndex(({ item }) => item.kind === 'lines' && item.lines.includes(line));
    const at = this.content.lines.indexOf(line);
    if (rowOf() < 0) this.unfold(this.content.lines.slice(Math.max(0, at - MARGIN), at + MARGIN + 1));
    if (rowOf() < 0) this.unfold([line]);
    this.jumpTo(rowOf());
  }
}

export function isChange(item: Item | undefined): boolean {
  return item?.kind === 'lines' && item.lines.some((line) => line?.sign !== ' ');
}
