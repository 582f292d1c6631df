import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import picocolors from 'picocolors';
import { expect, test } from 'vitest';
import { buildRows } from '../../src/board/rows.ts';
import { draw } from '../../src/picker/draw.ts';
import { press } from '../../src/picker/keys.ts';
import { initialState, withRows } from '../../src/picker/state.ts';
import { previewLines } from '../../src/picker/tabs.ts';
import { widthOf, wrap } from '../../src/text/columns.ts';
import { NOW, session, task } from '../support/board.ts';

const rowsOf = (states) =>
  buildRows(
    [],
    Object.entries(states).map(([name, state]) => session(name, state, { reason: name })),
  );
const ROWS = rowsOf({ login: 'permission', search: 'running', 'sign-up': 'idle_prompt' });
const NAMED = { '\r': 'return', '\x1b': 'escape' };

/** The outcome of the last of some keys. */
function type(start, keys, now = NOW) {
  const keyOf = (text) =>
    NAMED[text] ? { name: NAMED[text], text: '' } : { name: text.toLowerCase(), text };
  return [...keys].reduce(({ state }, text) => press(state, keyOf(text), now), { state: start });
}

test('the selection stays on its row when rows move, and passes to a neighbour when it goes', () => {
  const { state } = type(initialState(ROWS), 'j');
  expect(withRows(state, rowsOf({ login: 'running', search: 'plan' })).selected).toBe('search');
  expect(withRows(state, rowsOf({ login: 'plan', 'sign-up': 'running' })).selected).toBe('sign-up');
});

test('the filter is fuzzy and takes any letter; Esc leaves it, clears it, then closes', () => {
  const { state } = type(initialState(ROWS), '/sgnu');
  expect(type(state, '\r').jump.name).toBe('sign-up');
  expect(type(state, 'jqa').state.shown).toEqual([]);
  expect(type(state, '\x1brhi\r').run).toMatchObject({ verb: 'send', input: { ref: 'sign-up', text: 'hi' } });
  expect(type(state, '\x1b\x1b').state.shown).toHaveLength(3);
  expect(type(state, '\x1b\x1b\x1b').close).toBe(true);
});

test('a key never acts on what took the place of the row or dialog that was seen', () => {
  const start = initialState(ROWS);
  expect(type(start, 'a').run).toMatchObject({
    verb: 'approve',
    input: { ref: 'login', dialog: 'permission: login' },
  });
  const shifted = withRows(start, rowsOf({ other: 'permission' }), NOW);
  expect(type(shifted, 'a', NOW + 100).run).toBeUndefined();
  expect(type(shifted, 'a', NOW + 900).run.input.ref).toBe('other');
  const typing = withRows(type(start, 'xno').state, rowsOf({ other: 'permission' }), NOW);
  expect(type(typing, '\r').run.input).toMatchObject({ ref: 'login', text: 'no' });
  expect(press(start, { name: 'paste', text: 'a' }, NOW).run).toBeUndefined();
});

test.each(['m', 'd', 'p', 's', 'u'])('%s does nothing without a y', (key) => {
  const start = initialState(buildRows([task('login')], [session('s', 'idle_prompt', { task_id: 'login' })]));
  expect([key, `${key}\r`, `${key}ny`].map((keys) => type(start, keys).run?.confirm)).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(type(start, `${key}y`).run).toBeDefined();
});

test('Space goes round the rows that wait', () => {
  expect([' ', '  '].map((keys) => type(initialState(ROWS), keys).state.selected)).toEqual([
    'sign-up',
    'login',
  ]);
});

test('a frame fits its terminal and shows the selection, whatever the rows say', () => {
  const text = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 80 }),
    fc.constant('日本語\x1b[2J\x1b]0;x\x07\n'.repeat(20)),
  );
  const sizes = [fc.integer({ min: 30, max: 250 }), fc.integer({ min: 8, max: 70 })];
  const keys = fc.array(fc.constantFrom(...'jjjlJr日'), { maxLength: 30 });
  const property = fc.property(
    fc.array(text, { minLength: 1, maxLength: 30 }),
    ...sizes,
    keys,
    (texts, columns, lines, pressed) => {
      const sessions = texts.map((reason, index) =>
        session(`s${index}`, 'question', { reason, name: reason, subagents: [{ id: 'a', name: reason }] }),
      );
      const { state } = type(initialState(buildRows([], sessions)), pressed.join(''));
      const page = { lines: previewLines(texts.join('\n')) };
      const frame = draw({ state, page, columns, lines, colours: picocolors.createColors(true), now: NOW });
      expect(frame).toHaveLength(lines);
      expect(Math.max(...frame.map(widthOf))).toBeLessThanOrEqual(columns);
      expect(frame.some((line) => stripVTControlCharacters(line).startsWith('> '))).toBe(true);
      expect(frame.join('')).not.toContain('[2J');
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('wrapping loses no character of a command', () => {
  const property = fc.property(
    fc.string({ unit: fc.constantFrom(...'ab 日'), maxLength: 90 }),
    fc.integer({ min: 2, max: 40 }),
    (text, width) => {
      expect(wrap(text, width).join('')).toBe(text);
      expect(Math.max(...wrap(text, width).map(widthOf))).toBeLessThanOrEqual(width);
    },
  );
  fc.assert(property, { seed: 1 });
});

test('a colour that began on an earlier line of a pane still holds on a later one', () => {
  expect(previewLines('\x1b[31mone\ntwo\x1b[0m\nthree')).toEqual([
    '\x1b[31mone',
    '\x1b[31mtwo\x1b[0m',
    'three',
  ]);
});
