import type { Size } from './capture.ts';
import type { Cell, Style } from './cells.ts';

const WIDTH = 9;
const HEIGHT = 20;
const BASELINE = 15;
const MARGIN = 10;
const FONT = `font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="15"`;

const PAPER = '#16181d';
const INK = '#d7dae0';
const PALETTE = [
  ...['#2a2e37', '#e5534b', '#8fcb72', '#e8c170', '#4c8ee8', '#c889e6', '#5cc4cf', '#d7dae0'],
  ...['#6b7280', '#ff8f96', '#a9e08e', '#f5d68f', '#8fc7ff', '#dba6f2', '#7edbe4', '#ffffff'],
];

/** From a cell's centre. Fonts leave gaps between these characters, so they are drawn as lines. */
const [X, Y] = [WIDTH / 2, HEIGHT / 2];
const STROKES: Record<string, string> = {
  '─': `m-${X} 0h${WIDTH}`,
  '│': `m0-${Y}v${HEIGHT}`,
  '└': `m0-${Y}v${Y}h${X}`,
  '╭': `m0 ${Y}v-${Y - X}q0-${X} ${X}-${X}`,
  '╮': `m0 ${Y}v-${Y - X}q0-${X}-${X}-${X}`,
  '╰': `m0-${Y}v${Y - X}q0 ${X} ${X} ${X}`,
  '╯': `m0-${Y}v${Y - X}q0 ${X}-${X} ${X}`,
};

type Run = [Cell, ...Cell[]];

/** A screen as a picture that needs nothing else, and lines up in any font. */
export function svgOf(cells: Cell[], { columns, lines }: Size, title: string): string {
  const [width, height] = [columns * WIDTH + 2 * MARGIN, lines * HEIGHT + 2 * MARGIN];
  const coloured = cells.filter(({ style }) => paperOf(style) !== PAPER);
  const strokes = cells.filter(({ character }) => character in STROKES);
  const letters = cells.filter(({ character }) => character !== ' ' && !(character in STROKES));
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" role="img">`,
    `<title>${escaped(title)}</title>`,
    `<rect width="${width}" height="${height}" rx="8" fill="${PAPER}"/>`,
    `<g transform="translate(${MARGIN} ${MARGIN})" ${FONT} text-anchor="middle" style="font-variant-ligatures:none">`,
    ...runsOf(coloured, ({ style }) => paperOf(style)).map(background),
    ...runsOf(strokes, ({ style }) => inkOf(style, 'stroke')).map(path),
    ...runsOf(letters, ({ style }) => lettering(style)).map(text),
    '</g>',
    '</svg>\n',
  ].join('\n');
}

/** Neighbours on a line that look the same. */
function runsOf(cells: Cell[], look: (cell: Cell) => string): Run[] {
  const runs: Run[] = [];
  for (const cell of cells) {
    const last = runs.at(-1)?.at(-1);
    const joins = last?.line === cell.line && last.column + 1 === cell.column && look(last) === look(cell);
    if (joins) runs.at(-1)?.push(cell);
    else runs.push([cell]);
  }
  return runs;
}

function background(run: Run): string {
  const [{ column, line, style }] = run;
  return `<rect x="${column * WIDTH}" y="${line * HEIGHT}" width="${run.length * WIDTH}" height="${HEIGHT}" fill="${paperOf(style)}" shape-rendering="crispEdges"/>`;
}

function path(run: Run): string {
  const parts = run.map(
    ({ column, line, character }) => `M${column * WIDTH + X} ${line * HEIGHT + Y}${STROKES[character]}`,
  );
  return `<path d="${parts.join('')}" fill="none" ${inkOf(run[0].style, 'stroke')}/>`;
}

/** Every character has a place of its own, so the font's widths do not matter. librsvg knows no list of places. */
function text(run: Run): string {
  const [{ line, style }] = run;
  const letters = run.map(
    ({ column, character }) => `<text x="${column * WIDTH + X}">${escaped(character)}</text>`,
  );
  return `<g transform="translate(0 ${line * HEIGHT + BASELINE})" ${lettering(style)}>${letters.join('')}</g>`;
}

function coloursOf({ foreground = -1, background = -1, inverse }: Style): { ink: string; paper: string } {
  const [ink, paper] = [PALETTE[foreground] ?? INK, PALETTE[background] ?? PAPER];
  return inverse ? { ink: paper, paper: ink } : { ink, paper };
}

function paperOf(style: Style): string {
  return coloursOf(style).paper;
}

function inkOf(style: Style, attribute: 'fill' | 'stroke'): string {
  return `${attribute}="${coloursOf(style).ink}"${style.dim ? ' opacity=".6"' : ''}`;
}

function lettering(style: Style): string {
  return inkOf(style, 'fill') + (style.bold ? ' font-weight="bold"' : '');
}

function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
