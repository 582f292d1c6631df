import { extendedMatch, Fzf } from 'fzf';
import { gistOf, type Row } from '../board/rows.ts';

export interface PickerState {
  /** Every row, in display order. */
  rows: Row[];
  /** Those that pass the filter. */
  shown: Row[];
  /** The selected row's key, so that the selection stays on it when rows move. */
  selected: string | undefined;
  query: string;
  mode: 'list' | 'filter' | 'help';
}

export interface Key {
  /** `up`, `return`, `escape`, a letter, and so on. */
  name: string;
  /** What it types, if anything. */
  text: string;
  ctrl: boolean;
}

export type Outcome = PickerState | 'close' | { jump: Row };

const PAGE = 10;

export function initialState(rows: Row[]): PickerState {
  return { rows, shown: rows, selected: rows[0]?.key, query: '', mode: 'list' };
}

export function selectedRow({ shown, selected }: PickerState): Row | undefined {
  return shown.find((row) => row.key === selected);
}

/** Takes in fresh rows. If the selected one has gone, its neighbour takes over. */
export function withRows(state: PickerState, rows: Row[]): PickerState {
  const passing = new Set(matches(rows, state.query));
  const next = { ...state, rows, shown: rows.filter((row) => passing.has(row)) };
  return selectedRow(next) ? next : selectAt(next, indexOf(state));
}

function withQuery(state: PickerState, query: string): PickerState {
  // Rows keep their groups and order; the best match is merely selected.
  return withRows({ ...state, query, selected: matches(state.rows, query)[0]?.key }, state.rows);
}

/** Best first. A match in the name beats one spread over the rest of the row. */
function matches(rows: Row[], query: string): Row[] {
  if (!query.trim()) return rows;
  const search = (selector: (row: Row) => string) =>
    new Fzf(rows, { selector, match: extendedMatch, casing: 'case-insensitive' })
      .find(query)
      .map(({ item }) => item);
  const everything = (row: Row) => [row.label, row.task?.repository.name, row.state, gistOf(row)].join(' ');
  return [...new Set([...search((row) => row.label), ...search(everything)])];
}

function indexOf({ shown, selected }: PickerState): number {
  return shown.findIndex((row) => row.key === selected);
}

function selectAt(state: PickerState, index: number): PickerState {
  return { ...state, selected: state.shown[Math.max(0, Math.min(index, state.shown.length - 1))]?.key };
}

export function press(state: PickerState, key: Key): Outcome {
  if (key.ctrl && key.name === 'c') return 'close';
  if (state.mode === 'help') return { ...state, mode: 'list' };
  const distance = distanceOf(key, state.mode === 'list');
  if (distance) return selectAt(state, indexOf(state) + distance);
  if (key.name === 'return' || key.name === 'enter') {
    const jump = selectedRow(state);
    return jump ? { jump } : state;
  }
  if (state.mode === 'filter') return type(state, key);
  if (key.name === 'escape' || key.text === 'q') return 'close';
  if (key.text === '/') return { ...state, mode: 'filter' };
  return key.text === '?' ? { ...state, mode: 'help' } : state;
}

function distanceOf({ name, text, ctrl }: Key, lettersMove: boolean): number | undefined {
  const far = Number.POSITIVE_INFINITY;
  const named: Record<string, number> = {
    up: -1,
    down: 1,
    pageup: -PAGE,
    pagedown: PAGE,
    home: -far,
    end: far,
  };
  const controls: Record<string, number> = { p: -1, n: 1 };
  const letters: Record<string, number> = { k: -1, j: 1, g: -far, G: far };
  return named[name] ?? (ctrl ? controls[name] : undefined) ?? (lettersMove ? letters[text] : undefined);
}

function type(state: PickerState, { name, text, ctrl }: Key): PickerState {
  if (name === 'escape') return withRows({ ...state, query: '', mode: 'list' }, state.rows);
  if (name === 'backspace') return withQuery(state, [...state.query].slice(0, -1).join(''));
  if (ctrl && name === 'u') return withQuery(state, '');
  return text ? withQuery(state, state.query + text) : state;
}
