import { needingUser, type Row } from '../board/rows.ts';
import type { Task } from '../tasks/record.ts';
import { type Action, actionFor } from './actions.ts';
import { indexOf, type Pending, type PickerState, selectAt, selectedRow, TABS, withQuery } from './state.ts';
import type { Key } from './terminal.ts';

interface KeyEffect {
  state: PickerState;
  close?: boolean;
  jump?: Row;
  review?: Task;
  run?: Action;
  notice?: string;
  /** Lines to move the preview's text by, downwards. */
  scrollBy?: number;
}

const PAGE = 10;
const SCROLL = 5;
/** About as long as it takes to see a change and hold back a key. */
const REACTION_MS = 500;

const isEnter = ({ name }: Key): boolean => name === 'return' || name === 'enter';

export function press(state: PickerState, key: Key, now: number): KeyEffect {
  if (key.ctrl && key.name === 'c') return { state, close: true };
  if (state.pending) return answer(state, state.pending, key);
  if (state.mode === 'help') return { state: { ...state, mode: 'list' } };
  // Pasted text must never be taken for a run of commands.
  const letter = state.mode === 'list' && key.name !== 'paste' ? key.text : '';

  const distance = distanceOf(key, letter);
  if (distance) return { state: selectAt(state, indexOf(state) + distance) };
  const turn = turnOf(key, letter);
  if (turn)
    return {
      state: { ...state, scroll: 0, tab: TABS.at((TABS.indexOf(state.tab) + turn) % TABS.length) ?? 'Now' },
    };
  if (isEnter(key)) return { state, jump: selectedRow(state) };
  if (state.mode === 'filter') return { state: typeInFilter(state, key) };
  if (key.name === 'escape') return state.query ? { state: withQuery(state, '') } : { state, close: true };
  return command(state, letter, now);
}

function distanceOf({ name, ctrl }: Key, letter: string): number | undefined {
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
  return named[name] ?? (ctrl ? controls[name] : undefined) ?? letters[letter];
}

function turnOf({ name, shift }: Key, letter: string): number {
  if (name === 'left' || letter === 'h' || (name === 'tab' && shift)) return -1;
  return name === 'right' || letter === 'l' || name === 'tab' ? 1 : 0;
}

function command(state: PickerState, letter: string, now: number): KeyEffect {
  switch (letter) {
    case 'q':
      return { state, close: true };
    case '/':
      return { state: { ...state, mode: 'filter' } };
    case '?':
      return { state: { ...state, mode: 'help' } };
    case 'e':
      return { state: { ...state, showsEnded: !state.showsEnded } };
    case 'v': {
      const task = selectedRow(state)?.task;
      return { state, review: task, notice: task ? undefined : 'Only a task can be reviewed.' };
    }
    case 'J':
    case 'K':
      return { state, scrollBy: letter === 'J' ? SCROLL : -SCROLL };
    case ' ':
      return toNextWaiting(state);
  }
  const action = actionFor(letter, selectedRow(state));
  if (typeof action !== 'object') return { state, notice: action };
  if (now - state.shiftedAt < REACTION_MS)
    return { state, notice: 'That row has just changed. Look again, then press the key.' };
  return action.confirm || action.ask
    ? { state: { ...state, pending: { action, text: '' } } }
    : { state, run: action };
}

function toNextWaiting(state: PickerState): KeyEffect {
  const waiting = needingUser(state.shown);
  const next = waiting[(waiting.findIndex(({ key }) => key === state.selected) + 1) % waiting.length];
  if (!next) return { state, notice: 'Nothing is waiting for you.' };
  return { state: { ...selectAt(state, state.shown.indexOf(next)), tab: 'Now' } };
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

function answer(before: PickerState, { action, text }: Pending, key: Key): KeyEffect {
  const state = { ...before, pending: undefined };
  if (action.confirm) return key.name === 'y' ? { state, run: action } : { state };
  if (key.name === 'escape') return { state };
  if (!isEnter(key)) return { state: { ...before, pending: { action, text: edited(text, key) } } };
  if (text.trim()) return { state, run: { ...action, input: { ...action.input, text } } };
  return action.ask?.optional ? { state, run: action } : { state: before };
}
