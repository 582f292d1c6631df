import { diffWordsWithSpace } from 'diff';
import { USER } from '../../tasks/review/comments.ts';
import { fit, widthOf } from '../../text/columns.ts';
import { oneLine } from '../../text/plain.ts';
import type { Content, Line } from './file.ts';
import { digitsOf, type Placed, type Row, type Shape, textWidth } from './rows.ts';
import type { Token } from './syntax.ts';

/** Each is the parameters of a colour code. */
export interface Theme extends Record<Token, string> {
  line: Record<Line['sign'], string>;
  word: Record<Line['sign'], string>;
}

const paletteOf = (...colours: number[]) => {
  const [keyword = '', string = '', literal = '', name = '', comment = ''] = colours.map(
    (each) => `38;5;${each}`,
  );
  return { keyword, string, literal, name, comment };
};

/** A tint that suits one background is unreadable on the other, so there is none until the terminal has said which it has. */
const THEMES = {
  unknown: {
    ...{ keyword: '35', string: '33', literal: '36', name: '94', comment: '2' },
    line: { ' ': '', '+': '', '-': '31' },
    word: { ' ': '', '+': '32;7', '-': '31;7' },
  },
  dark: {
    ...paletteOf(219, 222, 123, 153, 249),
    line: { ' ': '', '+': '48;5;22', '-': '48;5;52' },
    word: { ' ': '', '+': '48;5;28;38;5;231', '-': '48;5;124;38;5;231' },
  },
  darkInFullColour: {
    ...paletteOf(176, 180, 116, 111, 246),
    line: { ' ': '', '+': '48;2;14;50;26', '-': '48;2;70;22;26' },
    word: { ' ': '', '+': '48;2;26;104;48', '-': '48;2;140;40;46' },
  },
  light: {
    ...paletteOf(90, 94, 30, 25, 241),
    line: { ' ': '', '+': '48;5;194', '-': '48;5;224' },
    word: { ' ': '', '+': '48;5;120', '-': '48;5;217' },
  },
} satisfies Record<string, Theme>;

export function themeFor(
  background: 'light' | 'dark' | 'unknown',
  { COLORTERM = '' }: NodeJS.ProcessEnv,
): Theme {
  return THEMES[
    background === 'dark' && /^(truecolor|24bit)$/.test(COLORTERM) ? 'darkInFullColour' : background
  ];
}

export interface Brush extends Shape {
  content: Content;
  /** Nothing where there is to be no colour. */
  theme: Theme | undefined;
  query: string;
}

const SIGN_COLOURS = { ' ': '2', '+': '32', '-': '31' };
const MATCH = '0;30;43';
/** Two lines that differ in more than this share are no edit of each other. */
const MOST_CHANGED = 0.65;

/** A query in lower case matches either case. */
export function matchesIn(text: string, query: string): [number, number][] {
  if (!query) return [];
  const pattern = new RegExp(
    query.replace(/[^\w\s\u0080-\uffff]/g, '\\$&'),
    query === query.toLowerCase() ? 'gi' : 'g',
  );
  return [...text.matchAll(pattern)].map(({ index, 0: found }) => [index, index + found.length]);
}

function changedWords(line: Line): [number, number][] {
  const { partner } = line;
  if (line.words || !partner) return line.words ?? [];
  const [old, now] = line.sign === '-' ? [line, partner] : [partner, line];
  [old.words, now.words] = [[], []];
  const parts = diffWordsWithSpace(old.shown, now.shown, { maxEditLength: 60 }) ?? [];
  const same = parts.reduce(
    (sum, { added, removed, value }) => sum + (added || removed ? 0 : value.trim().length),
    0,
  );
  if (same < (1 - MOST_CHANGED) * Math.min(old.shown.trim().length, now.shown.trim().length)) return [];
  for (const side of [old, now]) {
    let at = 0;
    for (const { added, removed, value } of parts) {
      if (side === old ? added : removed) continue;
      const last = side.words?.at(-1);
      // One mark reads better than two with a blank between them.
      if ((added || removed) && last && !side.shown.slice(last[1], at).trim()) last[1] = at + value.length;
      else if (added || removed) side.words?.push([at, at + value.length]);
      at += value.length;
    }
  }
  return line.words ?? [];
}

function styled({ theme }: Brush, text: string, ...codes: string[]): string {
  return theme && text ? `\x1b[${['0', ...codes].filter(Boolean).join(';')}m${text}\x1b[0m` : text;
}

function paintText(brush: Brush, line: Line, [start, end]: [number, number]): string {
  const { theme, query } = brush;
  const text = line.shown.slice(start, end);
  const padding = ' '.repeat(Math.max(0, textWidth(brush.content, brush) - widthOf(text)));
  if (!theme) return text + padding;
  // All of a new file is added, and reads better without.
  const tint = line.sign === '+' && brush.content.isNew ? '' : theme.line[line.sign];
  const codes = new Array<string>(text.length).fill('');
  const cover = (from: number, to: number, code: string) =>
    to > start && codes.fill(code, Math.max(0, from - start), to - start);
  // With no tint, only its colour tells a removed line at a glance.
  if (line.sign !== '-' || theme !== THEMES.unknown)
    for (const [from, to, token] of line.syntax ?? []) cover(from, to, theme[token]);
  for (const [from, to] of changedWords(line)) cover(from, to, theme.word[line.sign]);
  for (const [from, to] of matchesIn(line.shown, query)) cover(from, to, MATCH);
  let [painted, from] = ['', 0];
  for (const [at, code] of codes.entries()) {
    if (codes[at + 1] === code) continue;
    painted += styled(brush, text.slice(from, at + 1), tint, code);
    from = at + 1;
  }
  return painted + styled(brush, padding, tint);
}

function paintSide(brush: Brush, { item, part, pieces }: Row, side: number, isChosen: boolean): string {
  const digits = digitsOf(brush.content);
  const [line, piece] = [item.kind === 'lines' ? item.lines[side] : undefined, pieces[side]];
  const columns = brush.isSplit ? [side === 0 ? 'old' : 'now'] : ['old', 'now'];
  const numbers = columns.map((column) => {
    const number =
      part === 0 && line && line.sign !== (column === 'old' ? '+' : '-') && line[column as 'old' | 'now'];
    return String(number || '').padStart(digits);
  });
  if (!line) return ' '.repeat(digits + 3 + textWidth(brush.content, brush));
  const colour = isChosen && line.sign === ' ' ? '' : SIGN_COLOURS[line.sign];
  const gutter = styled(brush, numbers.join(' '), colour, isChosen ? '7' : '');
  const sign = styled(brush, part === 0 ? line.sign : piece ? '↪' : ' ', SIGN_COLOURS[line.sign]);
  return `${gutter} ${sign} ${paintText(brush, line, piece ?? [0, 0])}`;
}

function captionOf({ comment, position }: Placed): string {
  const { line, end_line, outdated } = position;
  const lines = end_line > line ? `lines ${line}-${end_line}` : `line ${line}`;
  const parts = [
    comment.author === USER ? 'you' : oneLine(comment.author),
    comment.removed ? 'removed lines' : lines,
  ];
  return [
    ...parts,
    comment.sent_at ? 'sent' : 'not sent',
    ...(outdated && !comment.removed ? ['changed since'] : []),
  ].join(' · ');
}

export function paintRow(brush: Brush, row: Row, isChosen: boolean): string {
  const { item, part, text = '' } = row;
  const cursor = isChosen ? styled(brush, '▌', '1;36') : ' ';
  const rest = (shown: string, ...codes: string[]) =>
    cursor + styled(brush, fit(shown, brush.width - 1), ...codes);
  if (item.kind === 'fold')
    return rest(
      `${' '.repeat(digitsOf(brush.content) * (brush.isSplit ? 1 : 2) + (brush.isSplit ? 1 : 2))}⋯ ${text}`,
      '36',
      isChosen ? '' : '2',
    );
  if (item.kind === 'notice') return rest(` ${text}`);
  if (item.kind === 'comment') {
    const colour = item.comment.sent_at ? '2' : item.comment.author === USER ? '36' : '35';
    const body = fit(part === 0 ? captionOf(item) : text, brush.width - 6);
    return `${cursor}   ${styled(brush, '┃', colour)} ${styled(brush, body, part === 0 ? colour : item.comment.sent_at ? '2' : '1')}`;
  }
  if (row.pieces.length === 0) return rest(`      \\ ${text}`, '2');
  return (
    cursor + row.pieces.map((_, side) => paintSide(brush, row, side, isChosen)).join(styled(brush, '│', '2'))
  );
}
