import { cpSync, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { pi } from '../../src/agents/pi/adapter.ts';
import { readDialogAtYes, readDraft, readScreen } from '../../src/agents/pi/control.ts';
import { readHook } from '../../src/agents/pi/hooks.ts';
import { blankSession } from '../../src/sessions/record.ts';
import { transition } from '../../src/sessions/transition.ts';
import { recordedScreen, recording } from '../support/recordings.ts';
import { ROOT } from '../support/sandbox.ts';
import { emptySandbox } from '../support/setup.ts';

test.each([
  ['plain-turn', { state: 'idle_prompt', outcome: 'finished', title: '@@say hello', model: 'm' }],
  ['approved', { state: 'idle_prompt', outcome: 'finished', dialogs: [] }],
  ['interrupt', { state: 'idle_prompt', outcome: 'interrupted' }],
  ['api-error', { state: 'error', reason: expect.stringContaining('scripted failure') }],
])('the recording %s, with every event doubled', (name, expected) => {
  const reports = recording('pi', name)
    .flatMap((payload) => [payload, payload])
    .map(readHook);
  const apply = (session, report) => transition(session, { ...report, source: 'hook', at: 1 });
  expect(reports.reduce(apply, blankSession('s', 0))).toMatchObject(expected);
});

test.each([
  ['idle', 'idle_prompt'],
  ['api-error', 'idle_prompt'],
  ['after-interrupt', 'idle_prompt'],
  ['running', 'running'],
  ['permission', 'permission'],
  ['trust-dialog', 'permission'],
])('the screen %s is %s', (name, state) => {
  expect(readScreen(recordedScreen('pi', name))?.state).toBe(state);
});

test('a dialog quoted in a reply raises no alarm', () => {
  const quoted = recordedScreen('pi', 'trust-dialog');
  expect(readScreen(quoted + recordedScreen('pi', 'idle')).state).toBe('idle_prompt');
});

test('a dialog is not approved by Enter once its cursor has moved', () => {
  const screen = recordedScreen('pi', 'trust-dialog');
  expect(readDialogAtYes(screen).state).toBe('permission');
  expect(
    readDialogAtYes(screen.replace('→ Trust', '  Trust').replace('  Trust parent', '→ Trust parent')),
  ).toBeUndefined();
});

test('a launch keeps a leading @ from naming a file, and leaves a chosen session alone', () => {
  const request = { sessionId: 's', args: ['-c'], prompt: '@me', effort: 'high', hooks: true };
  expect(pi.launch(request).args.slice(2)).toEqual(['--thinking', 'high', '-c', '--', ' @me']);
  expect(pi.launch({ sessionId: 's', args: [], hooks: false }).args).toEqual([]);
});

/** Loads a copy of the extension, as pi would, in front of a hook.sh with the given body. */
async function loadExtension(box, script, state = box.state) {
  vi.stubEnv('AGENT_DASHBOARD_DIR', state);
  const folder = join(box.root, 'extension');
  cpSync(join(ROOT, 'adapters/pi'), folder, { recursive: true });
  box.write(join(folder, 'hook.sh'), script);
  const handlers = {};
  const sessionManager = { getSessionId: () => 's', getSessionFile() {}, getSessionName() {} };
  const fire = (type, fields) => handlers[type]({ type, ...fields }, { sessionManager, hasUI: false });
  (await import(join(folder, 'index.ts'))).default({
    registerCommand: () => {},
    on: (name, handler) => Object.assign(handlers, { [name]: handler }),
  });
  await fire('session_start');
  onTestFinished(async () => {
    await fire('session_shutdown');
    vi.unstubAllEnvs();
  });
  return () => fire('tool_call', { toolName: 'bash', input: { command: 'git push' } });
}

test('without ad, or with a hook that fails, the extension blocks nothing and writes nothing', async () => {
  const box = emptySandbox();
  const callTool = await loadExtension(box, 'echo not json; exit 1');
  expect(await callTool()).toBeUndefined();
  expect(existsSync(box.state)).toBe(false);
});

test('with nobody to ask, a command that needs asking is blocked', async () => {
  const callTool = await loadExtension(emptySandbox(), `echo '{"decision":"ask","reason":"risky"}'`);
  expect(await callTool()).toEqual({ block: true, reason: 'risky' });
});

test("the socket's folder is its owner's alone", async () => {
  const box = emptySandbox();
  mkdirSync(join(box.state, 'channels'), { recursive: true, mode: 0o755 });
  await loadExtension(box, '');
  expect(statSync(join(box.state, 'channels')).mode & 0o777).toBe(0o700);
  expect(statSync(join(box.state, 'channels', String(process.pid))).isSocket()).toBe(true);
});

test('a state folder too deep for a socket gets none', async () => {
  const box = emptySandbox();
  const state = join(box.root, 'x'.repeat(100));
  mkdirSync(state);
  await loadExtension(box, '', state);
  expect(readdirSync(state)).toEqual([]);
});

test('an empty input box has no draft, and one behind a dialog is out of sight', () => {
  const drafts = ['idle', 'running', 'permission'].map((name) => readDraft(recordedScreen('pi', name)));
  expect(drafts).toEqual(['', '', undefined]);
});
