import { extendedMatch, Fzf } from 'fzf';
import { gistOf } from '../board/gist.ts';
import type { Row } from '../board/rows.ts';
import { standingOf } from '../board/standing.ts';
import { dialogId } from '../sessions/record.ts';

const TABS = ['Now', 'Rivals', 'Pane', 'Diff', 'Conversation', 'Peek', 'Diagrams'] as const;
export type Tab = (typeof TABS)[number];

export function tabsOf(state: PickerState): Tab[] {
  return TABS.filter((tab) => tab !== 'Rivals' || selectedRow(state)?.rivals?.length);
}

export interface PickerState {
  /** Every row, in display order. */
  rows: Row[];
  /** Those that pass the filter. */
  shown: Row[];
  /** The selected row's key, so that the selection stays on it when rows move. */
  selected: string | undefined;
  query: string;
  mode: 'list' | 'filter' | 'help';
  /** The keys of the rows that an action is for, in place of the selected one. */
  marked: string[];
  /** The preview has the whole screen: for good, or for as long as the selected dialog is open. */
  zoom?: 'on' | 'for dialog';
  tab: Tab;
  /** Lines from the top of the tab's text, or from the bottom where it is read from there. */
  scroll: number;
  showsEnded: boolean;
  /** When what is selected last changed by itself. A key pressed just then was meant for what was there before. */
  shiftedAt: number;
}

export function initialState(rows: Row[]): PickerState {
  const start = { query: '', mode: 'list', tab: 'Now', scroll: 0, showsEnded: false, shiftedAt: 0 } as const;
  return { ...start, rows, shown: rows, marked: [], selected: rows[0]?.key };
}

export function selectedRow({ shown, selected }: PickerState): Row | undefined {
  return shown.find((row) => row.key === selected);
}

/** What a key would act on. */
export function subjectOf(row: Row | undefined): string {
  return [row?.key, row?.session?.session_id, row?.session && dialogId(row.session)].join(' ');
}

/** Takes in fresh rows. If the selected one has gone, its neighbour takes over. */
export function withRows(state: PickerState, rows: Row[], now = 0): PickerState {
  const next = filtered(state, rows);
  const hasShifted = subjectOf(selectedRow(next)) !== subjectOf(selectedRow(state));
  return hasShifted ? { ...onAnother(next), shiftedAt: now } : next;
}

function onAnother(state: PickerState): PickerState {
  return {
    ...state,
    tab: tabsOf(state).includes(state.tab) ? state.tab : 'Now',
    scroll: 0,
    zoom: state.zoom === 'on' ? 'on' : undefined,
  };
}

/** A mark that the filter hides does not count. */
export function markedRows({ shown, marked }: PickerState): Row[] {
  return marked.length > 0 ? shown.filter(({ key }) => marked.includes(key)) : [];
}

/** Marks these, or unmarks them if all are marked. */
export function withMarks(state: PickerState, rows: Row[]): PickerState {
  const keys = rows.map(({ key }) => key);
  const others = state.marked.filter((key) => !keys.includes(key));
  return {
    ...state,
    marked: keys.every((key) => state.marked.includes(key)) ? others : [...others, ...keys],
  };
}

export function withTab(state: PickerState, tab: Tab): PickerState {
  return tab === state.tab ? state : { ...state, tab, scroll: 0 };
}

function filtered(state: PickerState, rows: Row[]): PickerState {
  const passing = new Set(matches(rows, state.query));
  const next = { ...state, rows, shown: rows.filter((row) => passing.has(row)) };
  return selectedRow(next) ? next : selectAt(next, indexOf(state));
}

export function withQuery(state: PickerState, query: string): PickerState {
  // Rows keep their groups and order; the best match is merely selected.
  const selected = query.trim() ? matches(state.rows, query)[0]?.key : state.selected;
  return filtered({ ...state, query, selected, scroll: 0 }, state.rows);
}

/** Best first. Only the name is matched loosely, since nearly any letters can be found in a whole row. */
function matches(rows: Row[], query: string): Row[] {
  if (!query.trim()) return rows;
  const search = (selector: (row: Row) => string, fuzzy: 'v2' | false = 'v2') =>
    new Fzf(rows, { selector, fuzzy, match: extendedMatch, casing: 'case-insensitive' })
      .find(query)
      .map(({ item }) => item);
  const everything = (row: Row) =>
    [row.label, row.task?.repository.name, row.state, standingOf(row).word, gistOf(row)].join(' ');
  return [
    ...new Set([
      ...rows.filter(({ name }) => name === query.trim()),
      ...search((row) => row.label),
      ...search(everything, false),
    ]),
  ];
}

export function indexOf({ shown, selected }: PickerState): number {
  return shown.findIndex((row) => row.key === selected);
}

export function selectAt(state: PickerState, index: number): PickerState {
  const selected = state.shown[Math.max(0, Math.min(index, state.shown.length - 1))]?.key;
  return selected === state.selected ? state : onAnother({ ...state, selected });
}
