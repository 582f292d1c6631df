import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import picocolors from 'picocolors';
import { expect, test } from 'vitest';
import { buildRows } from '../../src/board/rows.ts';
import { draw } from '../../src/picker/draw.ts';
import { previewLines } from '../../src/picker/preview.ts';
import { initialState, press, withRows } from '../../src/picker/state.ts';
import { widthOf } from '../../src/text/columns.ts';
import { NOW, session } from '../support/board.ts';

const rowsOf = (states) =>
  buildRows(
    [],
    Object.entries(states).map(([name, state]) => session(name, state)),
  );
const ROWS = rowsOf({ login: 'permission', search: 'running', 'sign-up': 'idle_prompt' });
const type = (state, keys) =>
  [...keys].reduce((each, text) => press(each, { name: text, text, ctrl: false }), state);
const named = (name) => ({ name, text: '', ctrl: false });

test('the selection stays on its row when rows move, and passes to a neighbour when it goes', () => {
  const state = type(initialState(ROWS), 'j');
  expect(withRows(state, rowsOf({ login: 'running', search: 'plan' })).selected).toBe('search');
  expect(withRows(state, rowsOf({ login: 'plan', 'sign-up': 'running' })).selected).toBe('sign-up');
});

test('the filter is fuzzy, takes j and q as letters, and Esc clears it before it closes', () => {
  const filtered = type(initialState(ROWS), '/sgnu');
  expect(press(filtered, named('return')).jump.name).toBe('sign-up');
  expect(type(filtered, 'jq').shown).toEqual([]);
  const cleared = press(filtered, named('escape'));
  expect(cleared.shown).toHaveLength(3);
  expect(press(cleared, named('escape'))).toBe('close');
});

test('a frame fits its terminal and shows the selection, whatever the rows say', () => {
  const text = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 80 }),
    fc.constant('日本語\x1b[2J\x1b]0;x\x07\n'.repeat(20)),
  );
  const sizes = [fc.integer({ min: 30, max: 250 }), fc.integer({ min: 8, max: 70 })];
  const property = fc.property(
    fc.array(text, { minLength: 1, maxLength: 30 }),
    ...sizes,
    fc.nat(30),
    (texts, columns, lines, moves) => {
      const rows = buildRows(
        [],
        texts.map((reason, index) => session(`s${index}`, 'question', { reason, name: reason })),
      );
      const state = type(initialState(rows), 'j'.repeat(moves));
      const preview = previewLines(texts.join('\n'));
      const frame = draw({
        state,
        preview,
        columns,
        lines,
        colours: picocolors.createColors(true),
        now: NOW,
      });
      expect(frame).toHaveLength(lines);
      expect(Math.max(...frame.map(widthOf))).toBeLessThanOrEqual(columns);
      expect(frame.some((line) => stripVTControlCharacters(line).startsWith('> '))).toBe(true);
      expect(frame.join('')).not.toContain('[2J');
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a colour that began on an earlier line of a pane still holds on a later one', () => {
  expect(previewLines('\x1b[31mone\ntwo\x1b[0m\nthree')).toEqual([
    '\x1b[31mone',
    '\x1b[31mtwo\x1b[0m',
    'three',
  ]);
});
