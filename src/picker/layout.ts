import { type Row, type Section, sectionsOf } from '../board/rows.ts';
import type { Colours } from '../text/colours.ts';
import { wrap } from '../text/columns.ts';
import { plain } from '../text/plain.ts';
import type { Page } from './page.ts';
import { drawPrompt, type Prompt } from './prompts.ts';
import type { Seen } from './seen.ts';
import { type PickerState, selectedRow } from './state.ts';

export interface Notice {
  text: string;
  isBad?: boolean;
}

/** All that a frame is drawn from. */
export interface Scene {
  state: PickerState;
  /** The selected row's tab. */
  page: Page;
  seen: Seen;
  prompt?: Prompt;
  notices: Notice[];
  columns: number;
  lines: number;
  colours: Colours;
  now: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Size {
  left: number;
  top: number;
}

/** A header, a row, or the name of a subagent. */
export type Item = Section | Row | string;

export interface Layout {
  list: Box;
  /** Those of the list that are in view. */
  items: Item[];
  /** Its first line has the tabs. */
  preview: Box;
  /** The page's lines that are in view, and how many do not fit. */
  view: { first: number; count: number; overflow: number };
  /** A prompt, or the notices and an empty line for the keys. */
  foot: string[];
}

const SIDE_BY_SIDE_FROM = 170;
const LIST_SHARE = 0.6;

export const isRow = (item: Item | undefined): item is Row => typeof item === 'object' && 'key' in item;

/** The preview is beside the list where there is room, else below it. */
export function layOut(scene: Scene): Layout {
  const { state, page, columns, lines } = scene;
  const foot = footOf(scene);
  const height = Math.max(0, lines - 1 - foot.length);
  const isBeside = columns >= SIDE_BY_SIDE_FROM && !state.zoom;
  // Neither a notice nor the filter moves the line between the two.
  const room = isBeside ? lines - 2 : Math.max(1, Math.floor((lines - 2) * LIST_SHARE));
  const whole = withHeaders(state.rows).length;
  const wanted = state.zoom
    ? 1
    : isBeside
      ? height
      : Math.min(room, whole > room ? state.rows.length : whole + 1);
  const list = {
    left: 0,
    top: 1,
    width: isBeside ? columns >> 1 : columns,
    height: Math.min(wanted, height),
  };
  const preview = isBeside
    ? { left: list.width + 2, top: 1, width: columns - list.width - 2, height }
    : { left: 0, top: 1 + list.height, width: columns, height: height - list.height };

  // Where room is short it goes to the rows, each of which says what its header would.
  const all = whole > room || state.zoom ? state.shown : withHeaders(state.shown);
  const at = all.indexOf(selectedRow(state) as Row);
  const top = Math.max(0, Math.min(at - (list.height >> 1), all.length - list.height));
  const count = Math.max(0, preview.height - 1);
  const overflow = Math.max(0, page.lines.length - count);
  const scroll = Math.min(state.scroll, overflow);
  const view = { first: page.fromBottom ? overflow - scroll : scroll, count, overflow };
  return { list, items: all.slice(top, top + list.height), preview, view, foot };
}

function withHeaders(rows: Row[]): Item[] {
  const withSubagents = (row: Row) => [
    row,
    ...(row.session?.subagents ?? []).map(({ id, name }) => name ?? id),
  ];
  return sectionsOf(rows).flatMap((section) => [section, ...section.rows.flatMap(withSubagents)]);
}

/** A prompt may cover all but the top line. */
export function roomForPrompt({ columns, lines }: Pick<Scene, 'columns' | 'lines'>): Size {
  return { width: columns, height: Math.max(1, lines - 2) };
}

function footOf(scene: Scene): string[] {
  const { prompt, notices, columns, lines, colours } = scene;
  if (prompt?.kind === 'confirm') return drawPrompt(prompt, roomForPrompt(scene), colours);
  const said = notices
    .filter(({ isBad }) => isBad || !prompt)
    .map(({ text, isBad }) =>
      plain(text.slice(0, 4000))
        .replaceAll('\t', '  ')
        .split('\n')
        .flatMap((line) => wrap(line, Math.max(4, columns - 2)))
        .map((line) => ` ${colours.bold(isBad ? colours.red(line) : line)}`),
    );
  const most = Math.floor(lines / 3);
  while (said.length > 1 && said.flat().length > most) said.shift();
  const above = said.flat().slice(0, most);
  const { width, height } = roomForPrompt(scene);
  return [
    ...above,
    ...(prompt ? drawPrompt(prompt, { width, height: height - above.length }, colours) : ['']),
  ];
}
