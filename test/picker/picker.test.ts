import { readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import picocolors from 'picocolors';
import { expect, test } from 'vitest';
import { askedBy, widens } from '../../src/agents/dialogs.ts';
import { buildRows } from '../../src/board/rows.ts';
import { draw } from '../../src/picker/draw.ts';
import { point, press } from '../../src/picker/keys.ts';
import { layOut } from '../../src/picker/layout.ts';
import { LineEditor } from '../../src/picker/line-editor.ts';
import { nowPage } from '../../src/picker/now.ts';
import { afterFrame, NOTHING_SEEN } from '../../src/picker/seen.ts';
import { initialState, selectedRow, withRows } from '../../src/picker/state.ts';
import { previewLines } from '../../src/picker/tabs.ts';
import { requestOf } from '../../src/sessions/control/request.ts';
import { widthOf, wrap } from '../../src/text/columns.ts';
import { NOW, session, task } from '../support/board.ts';
import { ROOT } from '../support/sandbox.ts';
import { emptySandbox } from '../support/setup.ts';
import { openTerminal } from '../support/terminal.ts';

const rowsOf = (states) =>
  buildRows(
    [],
    Object.entries(states).map(([name, state]) => session(name, state, { reason: name })),
  );
const ROWS = rowsOf({ login: 'permission', search: 'running', 'sign-up': 'idle_prompt' });
const NAMED = { '\r': 'return', '\x1b': 'escape', '\t': 'tab' };
const PLAIN = picocolors.createColors(false);
const asking = (text, more) => ({
  ...{ dialog: 'one', kind: 'permission', text, isScreen: false, isWhole: true, questions: [] },
  ...{ options: ['Yes', 'Yes, always', 'No'], answers: ['approve', 'reject'], ...more },
});

/** A picker with no terminal, whose first row has this request. Each key comes `pause` milliseconds after the last. */
function picker(rows, { request, columns = 78, lines = 22 } = {}) {
  const scene = {
    state: initialState(rows),
    seen: NOTHING_SEEN,
    notices: [],
    columns,
    lines,
    colours: PLAIN,
    now: NOW,
  };
  const shown = new Set();
  const frame = async () => {
    const row = selectedRow(scene.state);
    const own = row === rows[0] ? request : undefined;
    const page =
      row && scene.state.tab === 'Now'
        ? await nowPage(row, { request: own }, [], columns - 1, PLAIN)
        : { lines: [] };
    scene.page = { ...page, request: own };
    const { first, count } = layOut(scene).view;
    scene.seen = afterFrame(scene.seen, scene.page, first, count, scene.now);
    for (const line of draw(scene)) shown.add(line.trim());
    return draw(scene);
  };
  const type = async (keys, pause = 800) => {
    let effect;
    for (const text of keys) {
      await frame();
      scene.now += pause;
      effect = press(
        scene,
        NAMED[text] ? { name: NAMED[text], text: '' } : { name: text.toLowerCase(), text },
      );
      scene.state = effect.state;
      if (effect.run) break;
    }
    return effect;
  };
  return { scene, shown, frame, type };
}

test('the selection stays on its row when rows move, and passes to a neighbour when it goes', async () => {
  const { state } = await picker(ROWS).type('j');
  expect(withRows(state, rowsOf({ login: 'running', search: 'plan' })).selected).toBe('search');
  expect(withRows(state, rowsOf({ login: 'plan', 'sign-up': 'running' })).selected).toBe('sign-up');
});

test('the filter is fuzzy and takes any letter; Esc leaves it, clears it, then closes', async () => {
  const after = (keys) => picker(ROWS).type(`/sgnu${keys}`);
  expect((await after('\r')).jump.name).toBe('sign-up');
  expect((await after('jqa')).state.shown).toEqual([]);
  expect((await after('\x1br')).run).toMatchObject({ key: 'r', rows: [{ name: 'sign-up' }] });
  expect((await after('\x1b\x1b')).state.shown).toHaveLength(3);
  expect((await after('\x1b\x1b\x1b')).close).toBe(true);
});

test('a key never acts on what has just taken the place of a row, and pasted text is no key', async () => {
  const { scene, type } = picker(ROWS);
  await type('j');
  scene.state = withRows(scene.state, rowsOf({ other: 'running' }), scene.now);
  expect(press({ ...scene, now: NOW + 9000 }, { name: 'paste', text: 'i' }).run).toBeUndefined();
  expect((await type('i', 100)).run).toBeUndefined();
  expect((await type('i')).run.rows[0].name).toBe('other');
});

test('words that are typed on after a refused key are no keys', async () => {
  const { type } = picker(ROWS, { request: asking('ls') });
  await type('z');
  expect((await type('vata', 150)).run).toBeUndefined();
});

test('whatever is pressed, nothing is approved until every line of it has been on the screen', async () => {
  const keys = fc.array(fc.constantFrom(...'aaa12JJKzjk\t\t'), { maxLength: 40 });
  const sizes = [fc.integer({ min: 45, max: 200 }), fc.integer({ min: 10, max: 50 })];
  let approvals = 0;
  const property = fc.asyncProperty(
    fc.integer({ min: 1, max: 90 }),
    ...sizes,
    keys,
    async (length, columns, lines, pressed) => {
      const command = Array.from({ length }, (_, index) => `step-${index}.`);
      const { type, shown } = picker(ROWS, { request: asking(command.join('\n')), columns, lines });
      if (!(await type([...pressed, 'J']))?.run) return;
      approvals++;
      expect(command.filter((step) => ![...shown].some((line) => line.includes(step)))).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 80 });
  expect(approvals).toBeGreaterThan(10);
});

test('a pages through a long request from any tab, and approves at its end, unless it is held down', async () => {
  const request = asking('line\n'.repeat(50));
  const reader = picker(ROWS, { request });
  await reader.type('\t\t');
  expect((await reader.frame()).at(-1)).toMatch(/^ a read on · x reject/);
  expect((await reader.type('aaaa')).run).toBeUndefined();
  expect((await reader.frame()).at(-1)).toMatch(/^ a approve · 1-3 choose/);
  expect((await reader.type('a')).run).toMatchObject({ key: 'a' });
  expect((await picker(ROWS, { request }).type('a'.repeat(200), 30)).run).toBeUndefined();
});

test('a request is shown with what a terminal would swallow, and with every field of its call', async () => {
  const { text } = askedBy('Bash', { command: 'ls \x1b]0;$(rm x)\x07', dangerouslyDisableSandbox: true });
  expect((await picker(ROWS, { request: asking(text) }).frame()).join('\n')).toMatch(
    /ls ␛\]0;\$\(rm x\)␇\n dangerouslyDisableSandbox: true\n 1\. Yes\n 2\. \[widens permissions\] Yes, always/,
  );
});

const fixture = (agent, name) =>
  readFileSync(
    `${ROOT}/test/fixtures/${agent.replace('claude', 'claude-code')}/screens/${name}.txt`,
    'utf8',
  ).replace(/^(# pane_title|\[title).*\n?/m, '');

test.each([
  ['claude', 'permission-bash', 'permission', '-++-', 'approve reject'],
  ['claude', 'permission-write', 'permission', '-+-', 'approve reject'],
  ['claude', 'plan-review', 'plan', '+--', 'approve reject'],
  ['claude', 'permission-behind-draft', 'permission', '', ''],
  ['codex', 'approval-shell', 'permission', '-+-', 'approve reject'],
  ['codex', 'plan-review', 'plan', '---', 'approve reject'],
  ['codex', 'folder-trust', 'permission', '+-', ''],
  ['codex', 'idle-after-turn', 'permission', '', ''],
  ['gemini', 'approval-edit', 'permission', '-+--', 'approve reject'],
  ['gemini', 'plan', 'plan', '+--', 'approve reject'],
  ['opencode', 'permission', 'permission', '', ''],
])(
  "of %s's %s, the options that widen are known, and so is what can be answered",
  (agent, name, state, wider, answers) => {
    const request = requestOf(session('s', state, { agent, tmux_pane_id: '%1' }), fixture(agent, name));
    expect(request.options.map((label) => (widens(label) ? '+' : '-')).join('')).toBe(wider);
    expect(request.answers.join(' ')).toBe(answers);
  },
);

test('a dialog whose start has scrolled out of its pane cannot be approved, and the footer offers only what works', async () => {
  const screen = fixture('claude', 'permission-bash').replace(/[\s\S]*Bash command/, '');
  const cut = requestOf(session('s', 'permission', { agent: 'claude', tmux_pane_id: '%1' }), screen);
  expect(cut.isWhole).toBe(false);
  const partly = picker(ROWS, { request: asking('rest', { isWhole: false }) });
  expect((await partly.frame()).at(-1)).toMatch(/^ x reject · Enter/);
  for (const key of 'a1') expect((await partly.type(key)).notice).toContain('more than can be shown');
  expect((await picker(ROWS, { request: asking('?', { answers: [], options: [] }) }).frame()).at(-1)).toMatch(
    /^ Enter open/,
  );
});

const STATUS = {
  ahead: 1,
  behind: 0,
  dirty: false,
  ready: false,
  conflicts: [],
  tests: null,
  unreviewed: true,
};
const STANDINGS = {
  untouched: { mergeStatus: { ...STATUS, ahead: 0 } },
  unreviewed: { mergeStatus: { ...STATUS, conflicts: [{ with: 'other', files: ['a'] }] } },
  reviewed: { mergeStatus: { ...STATUS, unreviewed: false } },
  failing: { mergeStatus: { ...STATUS, tests: 'failed' } },
  ready: { mergeStatus: { ...STATUS, ready: true } },
  conflict: { mergeStatus: { ...STATUS, conflicts: [{ with: 'main', files: ['a'] }] } },
  landing: { landing: { step: 'testing' }, group: 'RUNNING' },
  stuck: { landing: { step: 'stopped', needsUser: true }, group: 'WAITING' },
  parked: { isParked: true },
  permission: { state: 'permission', group: 'BLOCKED' },
  pr: { state: 'pr', group: 'PR' },
};
const ELEVEN = Object.values(STANDINGS).map((fields, at) => ({
  ...buildRows(
    [{ ...task(`task-${at}`), base: 'main', repository: { name: 'app', commonDir: '/nowhere' } }],
    [session(`s${at}`, 'idle_prompt', { task_id: `task-${at}` })],
  )[0],
  ...fields,
}));

test.each([
  [78, 22],
  [45, 22],
])('in %i by %i, eleven tasks are in view, and each says what is next', async (columns, lines) => {
  const frame = await picker(ELEVEN, { columns, lines }).frame();
  const rows = frame.map((line) => /^..(.). task-\d+ +(\w+)/.exec(line)).filter(Boolean);
  expect(rows.map(([, , word]) => word)).toEqual(Object.keys(STANDINGS));
  expect(new Set(rows.slice(0, 9).map(([, icon]) => icon)).size).toBe(9);
  if (columns > 45) expect(frame.join('\n')).toMatch(/overlaps other[\s\S]*with main/);
});

test('the preview says why a landing is held', async () => {
  const landing = { step: 'waiting', needsUser: true, reason: 'its work was cut short' };
  const { lines } = await nowPage({ ...ELEVEN[7], landing }, { reply: 'Done.' }, [], 80, PLAIN);
  expect(lines).toEqual(['Its landing is held: its work was cut short.', '', 'Done.']);
});

test('a key is for the marked rows on which it can work, and names the rest', async () => {
  const { run } = await picker(ELEVEN).type('..j.m');
  expect(run.rows.map(({ name }) => name)).toEqual(['task-1', 'task-3']);
  expect(run.leftOut).toEqual(['task-0 has changed nothing yet.']);
});

test('the mouse selects, marks, changes the tab and scrolls', async () => {
  const { scene, frame } = picker(ELEVEN);
  const tabs = (await frame()).findIndex((line) => line.includes('[Now]'));
  expect(point(scene, { action: 'press', column: 9, line: 3 })).toMatchObject({
    selected: 'task-2',
    marked: [],
  });
  expect(point(scene, { action: 'press', column: 0, line: 2 }).marked).toEqual(['task-1']);
  expect(point(scene, { action: 'press', column: 14, line: tabs }).tab).toBe('Diff');
  expect(point(scene, { action: 'down', column: 9, line: 3 }).selected).toBe('task-1');
  const long = { ...scene, page: { lines: Array(50).fill('') } };
  expect(point(long, { action: 'down', column: 9, line: tabs + 2 }).scroll).toBe(3);
});

test('Space goes round the rows that wait', async () => {
  const { type } = picker(ROWS);
  expect([(await type(' ')).state.selected, (await type(' ')).state.selected]).toEqual(['sign-up', 'login']);
});

test('text is edited at its cursor, which moves between lines', () => {
  const editor = new LineEditor('first line');
  for (const key of [{ name: 'enter' }, { text: 'next' }, { name: 'up' }, { name: 'left' }, { text: '日' }])
    editor.press({ name: '', text: '', ...key }, { hasLines: true });
  expect(editor.draw(40, 5, PLAIN)).toEqual(['fir日█st line', 'next']);
});

test('a frame fits its terminal and shows the selection, whatever the rows say', () => {
  const text = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 80 }),
    fc.constant('日本語\x1b[2J\x1b]0;x\x07\n'.repeat(20)),
  );
  const sizes = [fc.integer({ min: 30, max: 250 }), fc.integer({ min: 8, max: 70 })];
  const keys = fc.array(fc.constantFrom(...'jjjlJz.日'), { maxLength: 30 });
  const property = fc.property(
    fc.array(text, { minLength: 1, maxLength: 30 }),
    ...sizes,
    keys,
    (texts, columns, lines, pressed) => {
      const sessions = texts.map((reason, index) =>
        session(`s${index}`, 'question', { reason, name: reason, subagents: [{ id: 'a', name: reason }] }),
      );
      const { scene } = picker(buildRows([], sessions), { columns, lines });
      Object.assign(scene, {
        page: { lines: previewLines(texts.join('\n')) },
        colours: picocolors.createColors(true),
      });
      for (const key of pressed) scene.state = press(scene, { name: key, text: key }).state;
      const frame = draw({ ...scene, notices: [{ text: texts[0] }] });
      const asked = draw({
        ...scene,
        prompt: { kind: 'text', question: texts[0], editor: new LineEditor(texts[0]) },
      });
      expect(frame.some((line) => stripVTControlCharacters(line).startsWith('>'))).toBe(true);
      for (const each of [frame, asked]) {
        expect(each).toHaveLength(lines);
        expect(Math.max(...each.map(widthOf))).toBeLessThanOrEqual(columns);
        expect(each.join('')).not.toContain('\x1b[2J');
      }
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

test.each(['👍🏽', 'त्रुटि को ठीक किया', '❤️', '👩‍💻', '🇩🇪', 'น้ำ', 'e\u0301日本'])(
  'tmux draws %s no wider than it is counted',
  async (text) => {
    const terminal = await openTerminal(emptySandbox(), ['sh', '-c', 'printf "%s." "$0"; sleep 60', text]);
    await expect.poll(terminal.screen).toContain('.');
    expect(Number(await terminal.tmux('display', '-p', '#{cursor_x}'))).toBeLessThanOrEqual(
      widthOf(`${text}.`),
    );
  },
);

test('a colour that began on an earlier line of a pane still holds on a later one', () => {
  expect(previewLines('\x1b[31mone\ntwo\x1b[0m\nthree')).toEqual([
    '\x1b[31mone',
    '\x1b[31mtwo\x1b[0m',
    'three',
  ]);
});
