import { expect, test } from 'vitest';
import { rowAsJson } from '../../src/board/json.ts';
import { resolveRow } from '../../src/board/resolve.ts';
import { buildRows, needingUser, sectionsOf } from '../../src/board/rows.ts';
import { plainSegment } from '../../src/board/segment.ts';
import { NOW, session, task } from '../support/board.ts';

const names = (rows) => rows.map((row) => row.name);
const rowsOf = (...sessions) => buildRows([], sessions, { all: true });

test.each([
  ['permission', 'BLOCKED', 'blocked'],
  ['plan', 'BLOCKED', 'blocked'],
  ['question', 'WAITING', 'waiting'],
  ['error', 'WAITING', 'error'],
  ['running', 'RUNNING', 'running'],
  ['idle_prompt', 'REVIEW', 'waiting'],
  ['done', 'REVIEW', 'completed'],
  ['pr', 'PR', 'completed'],
  ['merged', 'MERGED', 'completed'],
])('%s is in %s with status %s', (state, group, status) => {
  expect(rowAsJson(rowsOf(session('a', state))[0])).toMatchObject({ state, group, status });
});

test('a pin shows in place of idle_prompt, done and question only', () => {
  const states = ['idle_prompt', 'done', 'question', 'permission', 'plan', 'error', 'running'];
  const shown = states.map((state) => rowsOf(session('a', state, { pinned_state: 'pr' }))[0].state);
  expect(shown).toEqual(['pr', 'pr', 'pr', 'permission', 'plan', 'error', 'running']);
});

test('rows go by group, then by the longest wait', () => {
  const rows = rowsOf(
    session('idle', 'idle_prompt', { waited: 900 }),
    session('new', 'permission', { waited: 1 }),
    session('busy', 'running'),
    session('old', 'plan', { waited: 60 }),
  );
  expect(names(rows)).toEqual(['old', 'new', 'busy', 'idle']);
});

test('an urgent group of one state is headed by that state', () => {
  const headers = (...states) =>
    sectionsOf(rowsOf(...states.map((state) => session(state, state)))).map((each) => each.header);
  expect(headers('plan', 'error', 'running', 'done')).toEqual(['PLAN', 'ERROR', 'RUNNING', 'REVIEW']);
  expect(headers('plan', 'permission', 'error', 'question')).toEqual(['BLOCKED', 'WAITING']);
});

test('a task shows its most urgent live session, else its latest, else done', () => {
  const shown = (...sessions) =>
    buildRows(
      [task('t')],
      sessions.map((each) => ({ ...each, task_id: 't' })),
    )[0];
  const crashed = session('crashed', 'error', { ended: 'crash', waited: 50 });
  expect(shown(crashed, session('a', 'running'), session('b', 'idle_prompt')).session.session_id).toBe('a');
  expect(shown(crashed, session('later', 'done')).session.session_id).toBe('later');
  expect(rowAsJson(shown())).toMatchObject({ state: 'done', session_id: null, alive: false });
});

test('an idle shell, a bare task and an ended session that was seen ask for nothing', () => {
  const sessions = [
    session('shell', 'idle_prompt', { quiet: true }),
    session('seen', 'error', { ended: 'crash' }),
  ];
  const rows = buildRows([task('bare')], sessions, { all: true });
  expect(needingUser(rows)).toEqual([]);
  expect(plainSegment(rows, {}, NOW)).toBe('');
});

test('the segment counts each group, then says who waits, for how long and why', () => {
  const rows = rowsOf(
    session('login', 'permission', { reason: 'Bash: ls', waited: 125 }),
    session('a', 'running'),
    session('b', 'running'),
  );
  expect(plainSegment(rows, {}, NOW)).toBe('!1 »2 login blocked 2m: Bash: ls');
  expect(plainSegment(rows, { tmux: { icons: { running: 'R' } } }, NOW)).toContain('R2');
});

test('references: an exact name wins, and an ambiguous one lists its matches', () => {
  const tasks = [task('abc'), task('login'), task('login', 'site')];
  const board = { tasks, sessions: [session('abc123', 'running'), session('abd', 'running')] };
  expect(resolveRow(board, 'abc').task.name).toBe('abc');
  expect(resolveRow(board, 'abc1').session.session_id).toBe('abc123');
  expect(resolveRow(board, 'feat/abc').task.name).toBe('abc');
  expect(resolveRow(board, 'site/login').label).toBe('site/login');
  const details = [expect.stringContaining('app/login'), expect.stringContaining('site/login')];
  expect(() => resolveRow(board, 'login')).toThrow(expect.objectContaining({ details }));
  expect(() => resolveRow(board, 'ab')).toThrow('could mean several');
  expect(() => resolveRow(board, '')).toThrow('no task or session');
});
