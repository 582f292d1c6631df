import measure from 'fast-string-width';

// The library's first call is slow, and most text is of this kind.
const NARROW = /^[ -~·»…✓←-↓─-▟]*$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches colour codes
const COLOUR = /\x1b\[[\d;:]*m/g;
const PIECE = new RegExp(`${COLOUR.source}|.`, 'gsu');

export function withoutColours(text: string): string {
  return text.replace(COLOUR, '');
}

export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  const visible = withoutColours(text);
  if (NARROW.test(visible)) return visible.length;
  // Terminals differ in which characters they join into one. Counted apart, no line is ever wider than we think.
  let width = 0;
  for (const character of visible) width += character < '\u0300' ? 1 : widthOfCharacter(character);
  return width;
}

function widthOfCharacter(character: string): number {
  // The first makes an emoji of a narrow sign. The others are marks that take a column, as in Hindi.
  if (/\ufe0f|\p{Mc}/u.test(character)) return 1;
  if (/\p{Mn}|\p{Me}|\p{Cf}/u.test(character)) return 0;
  return /\p{Emoji_Modifier}|\p{Regional_Indicator}/u.test(character) ? 2 : measure(character);
}

/** Cuts text, which may hold colours, to a number of terminal columns. */
export function clip(text: string, columns: number, ellipsis = '…'): string {
  if (columns <= 0) return '';
  if (widthOf(text) <= columns) return text;
  const pieces = text.match(PIECE) ?? [];
  const start = (length: number) => pieces.slice(0, length).join('');
  let [fits, overflows] = [0, pieces.length];
  while (overflows - fits > 1) {
    const middle = (fits + overflows) >> 1;
    if (widthOf(start(middle)) <= columns - ellipsis.length) fits = middle;
    else overflows = middle;
  }
  return start(fits) + ellipsis;
}

/** Text of exactly that many columns. */
export function fit(text: string, columns: number): string {
  const clipped = clip(text, columns);
  return clipped + ' '.repeat(Math.max(0, columns - widthOf(clipped)));
}

/** Plain text in lines that fit, broken after a blank where there is one. Nothing is left out. */
export function wrap(text: string, columns: number): string[] {
  const lines: string[] = [];
  let rest = text;
  while (widthOf(rest.slice(0, columns * 4)) > columns) {
    const start = rest.slice(0, columns + 1);
    const fitting =
      (NARROW.test(start) ? start.slice(0, -1) : clip(rest.slice(0, columns * 4), columns, '')) ||
      rest.slice(0, 1);
    const blank = fitting.lastIndexOf(' ');
    lines.push(blank > fitting.length / 2 ? fitting.slice(0, blank + 1) : fitting);
    rest = rest.slice(lines.at(-1)?.length);
  }
  return [...lines, rest];
}
