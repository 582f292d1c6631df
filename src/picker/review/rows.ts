import type { Comment } from '../../tasks/review/comments.ts';
import { type Position, positionIn } from '../../tasks/review/position.ts';
import { wrap } from '../../text/columns.ts';
import { count } from '../../text/plain.ts';
import { spelledOut } from '../../text/spelled.ts';
import { blockAt, type Content, type Line } from './file.ts';

const CONTEXT = 3;

export interface Placed {
  comment: Comment;
  position: Position;
}

/** What the cursor can be on. Side by side, `lines` has the left and the right. */
export type Item =
  | { kind: 'lines'; lines: (Line | undefined)[] }
  | { kind: 'fold'; lines: Line[]; text: string }
  | ({ kind: 'comment' } & Placed)
  | { kind: 'notice'; text: string };

/** One line of the screen: of each of the item's lines, the part from one offset to another. */
export interface Row {
  item: Item;
  /** How many rows of the item are above it. */
  part: number;
  pieces: ([start: number, end: number] | undefined)[];
  text?: string;
}

export interface Shape {
  width: number;
  isSplit: boolean;
}

export const digitsOf = ({ lines }: Content): number =>
  Math.max(2, String(Math.max(lines.at(-1)?.old ?? 0, lines.at(-1)?.now ?? 0)).length);

/** The cursor's column, then the numbers and the sign of each side. */
export function textWidth(content: Content, { width, isSplit }: Shape): number {
  const digits = digitsOf(content);
  return Math.max(4, isSplit ? Math.floor((width - 2) / 2) - digits - 3 : width - 2 * digits - 5);
}

export function linesOfItem(item: Item | undefined): Line[] {
  return item?.kind === 'lines' || item?.kind === 'fold' ? item.lines.flatMap((line) => line ?? []) : [];
}

/** Each comment goes under the last line that it is about. */
function attach({ lines }: Content, comments: Placed[]): Map<Line | undefined, Placed[]> {
  const present = lines.filter(({ sign }) => sign !== '-');
  const attached = new Map<Line | undefined, Placed[]>();
  for (const { comment, position: elsewhere } of comments) {
    const position =
      comment.source && present.length > 0
        ? positionIn(
            comment,
            present.map(({ text }) => text),
          )
        : elsewhere;
    const isItsLast = ({ sign, text, now, old }: Line) =>
      sign === '-' &&
      text.trimEnd() === comment.removed?.at(-1)?.trimEnd() &&
      (comment.source ? now >= position.line : old === comment.end_line);
    const line = lines.find(isItsLast) ?? present[position.end_line - 1] ?? lines.at(-1);
    attached.set(line, [...(attached.get(line) ?? []), { comment, position }]);
  }
  return attached;
}

/** `opened` has the lines that the user has unfolded. */
function visibleLines(
  { lines, isGenerated }: Content,
  opened: Set<Line>,
  commented: Map<Line | undefined, Placed[]>,
): boolean[] {
  const visible = lines.map((line) => opened.has(line));
  const showsChanges = !isGenerated || opened.size > 0;
  for (const [at, line] of lines.entries()) {
    const spans = commented.get(line)?.map(({ position }) => position.end_line - position.line);
    if (spans || (showsChanges && line.sign !== ' '))
      visible.fill(true, Math.max(0, at - CONTEXT - Math.max(0, ...(spans ?? []))), at + CONTEXT + 1);
  }
  // A fold of one line would save nothing.
  return visible.map(
    (isVisible, at) => isVisible || (!isGenerated && visible[at - 1] !== false && visible[at + 1] !== false),
  );
}

/** Partners are on one row, and what lies between them is set side by side in order. */
function sideBySide(removed: Line[], added: Line[]): (Line | undefined)[][] {
  const pairs: (Line | undefined)[][] = [];
  for (let [left, right] = [0, 0]; left < removed.length || right < added.length; ) {
    const [old, now] = [removed[left], added[right]];
    const isPair = old?.partner === now;
    const pair = [
      isPair || !old?.partner || !now ? old : undefined,
      isPair || !now?.partner || !old ? now : undefined,
    ];
    if (pair[0]) left++;
    if (pair[1]) right++;
    pairs.push(pair);
  }
  return pairs;
}

/** The nearest line above that starts at the margin, which is often a function's. */
function headingOf(hidden: Line[]): string {
  return hidden.findLast(({ shown }) => /^[A-Za-z_$#]/.test(shown))?.shown ?? '';
}

function itemsOf(content: Content, comments: Placed[], opened: Set<Line>, isSplit: boolean): Item[] {
  const { lines, notice, isGenerated } = content;
  const attached = attach(content, comments);
  const visible = visibleLines(content, opened, attached);
  const commentsOn = (line: Line | undefined): Item[] =>
    attached.get(line)?.map((each) => ({ kind: 'comment', ...each })) ?? [];
  const items: Item[] = notice ? [{ kind: 'notice', text: notice }, ...commentsOn(undefined)] : [];
  for (let at = 0; at < lines.length; ) {
    if (!visible[at]) {
      const next = visible.indexOf(true, at);
      const hidden = lines.slice(at, next < 0 ? undefined : next);
      const text =
        isGenerated && opened.size === 0
          ? 'A generated file. Enter shows its changes.'
          : `${count(hidden.length, 'unchanged line')}${next < 0 ? '' : `   ${headingOf(hidden)}`}`;
      items.push({ kind: 'fold', lines: hidden, text });
      at += hidden.length;
      continue;
    }
    const line = lines[at];
    const block = isSplit && line?.sign !== ' ' ? blockAt(lines, at) : undefined;
    for (const pair of block ? sideBySide(block.removed, block.added) : [isSplit ? [line, line] : [line]])
      items.push(
        { kind: 'lines', lines: pair },
        ...[...new Set(pair)].flatMap((each) => (each ? commentsOn(each) : [])),
      );
    at = block?.end ?? at + 1;
  }
  return items;
}

function piecesOf(text: string, width: number): [number, number][] {
  let at = 0;
  return wrap(text, width).map(({ length }) => {
    at += length;
    return [at - length, at];
  });
}

export function rowsOf(content: Content, comments: Placed[], opened: Set<Line>, shape: Shape): Row[] {
  const width = textWidth(content, shape);
  return itemsOf(content, comments, opened, shape.isSplit).flatMap((item): Row[] => {
    if (item.kind === 'fold') return [{ item, part: 0, pieces: [], text: item.text }];
    if (item.kind === 'lines') {
      const sides = item.lines.map((line) => (line ? piecesOf(line.shown, width) : []));
      const length = Math.max(...sides.map((side) => side.length));
      const rows = Array.from(
        { length },
        (_, part): Row => ({ item, part, pieces: sides.map((side) => side[part]) }),
      );
      const isCut = item.lines.some((line) => line?.lacksNewline && line.sign !== ' ');
      return isCut ? [...rows, { item, part: length, pieces: [], text: 'no line break at the end' }] : rows;
    }
    const paragraphs = item.kind === 'notice' ? [item.text] : ['', ...item.comment.text.split('\n')];
    const texts = paragraphs.flatMap((text) =>
      wrap(spelledOut(text), Math.max(4, Math.min(shape.width - 8, 110))),
    );
    return texts.map((text, part) => ({ item, part, pieces: [], text }));
  });
}
