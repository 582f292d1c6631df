import { needingUser, type Row } from '../board/rows.ts';
import { type Action, actionFor } from './actions.ts';
import { type Box, isRow, layOut, type Scene } from './layout.ts';
import { tabTitles } from './panels.ts';
import { isSeen, REACTION_MS } from './seen.ts';
import {
  indexOf,
  markedRows,
  type PickerState,
  selectAt,
  selectedRow,
  tabsOf,
  withMarks,
  withQuery,
  withTab,
} from './state.ts';
import type { Key, Mouse } from './terminal.ts';

interface KeyEffect {
  state: PickerState;
  close?: boolean;
  jump?: Row;
  run?: Action;
  notice?: string;
}

/** X11 waits 660 ms before it repeats a key that is held down. */
const REPEAT_DELAY_MS = 750;
const PAGE = 10;
const SCROLL = 5;
const WHEEL = 3;

export function press(scene: Scene, key: Key): KeyEffect {
  const { state } = scene;
  if (key.ctrl && key.name === 'c') return { state, close: true };
  if (state.mode === 'help') return { state: { ...state, mode: 'list' } };
  // Pasted text must never be taken for a run of commands.
  const letter = state.mode === 'list' && key.name !== 'paste' ? key.text : '';

  const pages = pagesOf(key, state);
  if (pages)
    return { state: scrolled(scene, Math.trunc(pages * (layOut(scene).view.count - 1)) || Math.sign(pages)) };
  const distance = distanceOf(key, letter);
  if (distance) return { state: selectAt(state, indexOf(state) + distance) };
  const [turn, tabs] = [turnOf(key, letter), tabsOf(state)];
  if (turn)
    return { state: withTab(state, tabs.at((tabs.indexOf(state.tab) + turn) % tabs.length) ?? 'Now') };
  if (key.name === 'return' || key.name === 'enter') return { state, jump: selectedRow(state) };
  if (state.mode === 'filter') return { state: typeInFilter(state, key) };
  return key.name === 'escape' ? back(state) : command(scene, letter);
}

function back(state: PickerState): KeyEffect {
  if (state.zoom) return { state: { ...state, zoom: undefined } };
  if (markedRows(state).length > 0) return { state: { ...state, marked: [] } };
  return state.query ? { state: withQuery(state, '') } : { state, close: true };
}

/** By how many of its heights a key scrolls the preview. */
function pagesOf({ name, ctrl }: Key, { zoom, mode }: PickerState): number | undefined {
  if (ctrl) return mode === 'list' ? { d: 0.5, u: -0.5 }[name] : undefined;
  return zoom && { pagedown: 1, pageup: -1 }[name];
}

function distanceOf({ name, ctrl }: Key, letter: string): number | undefined {
  const far = Number.POSITIVE_INFINITY;
  const named = { up: -1, down: 1, pageup: -PAGE, pagedown: PAGE, home: -far, end: far }[name];
  return named ?? (ctrl ? { p: -1, n: 1 }[name] : undefined) ?? { k: -1, j: 1, g: -far, G: far }[letter];
}

function turnOf({ name, shift }: Key, letter: string): number {
  if (name === 'left' || letter === 'h' || (name === 'tab' && shift)) return -1;
  return name === 'right' || letter === 'l' || name === 'tab' ? 1 : 0;
}

/** Moves the preview's text by some lines, downwards. */
function scrolled(scene: Scene, lines: number): PickerState {
  const { state, page } = scene;
  const { overflow } = layOut(scene).view;
  const moved = Math.min(state.scroll, overflow) + (page.fromBottom ? -lines : lines);
  return { ...state, scroll: Math.max(0, Math.min(moved, overflow)) };
}

function command(scene: Scene, letter: string): KeyEffect {
  const { state } = scene;
  const row = selectedRow(state);
  switch (letter) {
    case 'q':
      return { state, close: true };
    case '/':
      return { state: { ...state, mode: 'filter', zoom: undefined } };
    case '?':
      return { state: { ...state, mode: 'help' } };
    case 'e':
      return { state: { ...state, showsEnded: !state.showsEnded } };
    case 'z':
      return { state: { ...state, zoom: state.zoom ? undefined : 'on' } };
    case '.':
      return { state: selectAt(withMarks(state, row ? [row] : []), indexOf(state) + 1) };
    case '*': {
      const active = state.shown.filter(({ isParked }) => !isParked);
      return { state: withMarks(state, active.length > 0 ? active : state.shown) };
    }
    case 'J':
    case 'K': {
      const lines = Math.max(1, Math.min(SCROLL, layOut(scene).view.count));
      return { state: scrolled(scene, letter === 'J' ? lines : -lines) };
    }
    case ' ':
      return toNextWaiting(state);
    default:
      return act(scene, letter);
  }
}

function act(scene: Scene, letter: string): KeyEffect {
  const { state, page, seen, now } = scene;
  const action = actionFor(letter, state, page.request);
  const isTooSoon = now - state.shiftedAt < REACTION_MS;
  // Whoever types on after a key that was refused is typing words, and no commands.
  const held = { ...state, shiftedAt: now };
  if (typeof action !== 'object') return { state: action || isTooSoon ? held : state, notice: action };
  if (action.key === 'a' || action.key === 'option') {
    if (!isTooSoon && isSeen(seen, now) && page.request) return { state, run: action };
    // A key that is held down must not read on and approve by itself.
    const next = isTooSoon || seen.wholeAt !== undefined ? state : toUnseen(scene);
    const notice = `Read all of it first, then press ${letter} again.`;
    return { state: { ...next, shiftedAt: now + REPEAT_DELAY_MS - REACTION_MS }, notice };
  }
  if (isTooSoon && markedRows(state).length === 0)
    return { state: held, notice: 'That came too soon after a change. Look again, then press the key.' };
  return { state: action.key === '=' ? withTab(state, 'Rivals') : state, run: action };
}

/** Brings into view the first line of the request that has not been. */
function toUnseen({ state, seen }: Scene): PickerState {
  if (state.tab !== 'Now') return withTab(state, 'Now');
  if (seen.lines === 0 && state.scroll === 0 && state.zoom) return state;
  return state.zoom
    ? { ...state, scroll: Math.max(0, seen.lines - 1) }
    : { ...state, zoom: 'for dialog', scroll: 0 };
}

function toNextWaiting(state: PickerState): KeyEffect {
  const waiting = needingUser(state.shown);
  const next = waiting[(waiting.findIndex(({ key }) => key === state.selected) + 1) % waiting.length];
  if (!next) return { state, notice: 'Nothing is waiting for you.' };
  return { state: withTab(selectAt(state, state.shown.indexOf(next)), 'Now') };
}

function edited(text: string, key: Key): string {
  if (key.name === 'backspace') return [...text].slice(0, -1).join('');
  if (key.ctrl && key.name === 'w') return text.replace(/\S*\s*$/, '');
  return key.ctrl && key.name === 'u' ? '' : text + key.text;
}

/** Esc leaves the filter in force, so that keys can act on what it found. */
function typeInFilter(state: PickerState, key: Key): PickerState {
  if (key.name === 'escape') return { ...state, mode: 'list' };
  const query = edited(state.query, key);
  return query === state.query ? state : withQuery(state, query);
}

/** A click selects a row or a tab, and in a row's margin marks it. The wheel moves whatever it is over. */
export function point(scene: Scene, { action, column, line }: Mouse): PickerState {
  const { state } = scene;
  if (action === 'drag' || state.mode === 'help') return state;
  const { list, items, preview } = layOut(scene);
  const isIn = ({ left, top, width, height }: Box) =>
    column >= left && column < left + width && line >= top && line < top + height;
  if (action !== 'press') {
    const direction = action === 'up' ? -1 : 1;
    return isIn(list) ? selectAt(state, indexOf(state) + direction) : scrolled(scene, direction * WHEEL);
  }
  const item = isIn(list) ? items[line - list.top] : undefined;
  if (isRow(item)) return selectAt(column < 2 ? withMarks(state, [item]) : state, state.shown.indexOf(item));
  if (!isIn({ ...preview, height: 1 })) return state;
  let end = preview.left + 1;
  for (const { tab, title } of tabTitles(state, preview.width)) {
    end += title.length + 2;
    if (column < end) return withTab(state, tab);
  }
  return state;
}
