import { widthOf } from '../../src/text/columns.ts';

export interface Style {
  /** One of the terminal's sixteen colours, or nothing for its default. */
  foreground?: number;
  background?: number;
  bold?: boolean;
  dim?: boolean;
  inverse?: boolean;
}

export interface Cell {
  character: string;
  column: number;
  line: number;
  style: Style;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches colour codes
const PIECE = /\x1b\[([\d;]*)m|./gsu;

const SWITCHES: Record<number, Style> = {
  1: { bold: true },
  2: { dim: true },
  7: { inverse: true },
  22: { bold: false, dim: false },
  27: { inverse: false },
  39: { foreground: undefined },
  49: { background: undefined },
};

function restyled(style: Style, code: number): Style {
  const colour = (code % 10) + (code >= 90 ? 8 : 0);
  if (code === 0) return {};
  if (code in SWITCHES) return { ...style, ...SWITCHES[code] };
  if (/^[39][0-7]$/.test(String(code))) return { ...style, foreground: colour };
  if (/^(4|10)[0-7]$/.test(String(code))) return { ...style, background: colour };
  throw new Error(`The picture has no way to show the colour code ${code}.`);
}

/** Each character of a captured screen, with its place and its colours. */
export function cellsOf(screen: string): Cell[] {
  const cells: Cell[] = [];
  let style: Style = {};
  let [column, line] = [0, 0];
  for (const [character, codes] of screen.matchAll(PIECE)) {
    if (codes !== undefined) style = codes.split(';').map(Number).reduce(restyled, style);
    else if (character === '\n') [column, line] = [0, line + 1];
    else {
      cells.push({ character, column, line, style });
      column += widthOf(character);
    }
  }
  return cells;
}
