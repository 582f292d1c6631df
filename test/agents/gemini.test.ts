import { expect, onTestFinished, test, vi } from 'vitest';
import { gemini } from '../../src/agents/gemini/adapter.ts';
import { blankSession } from '../../src/sessions/record.ts';
import { transition } from '../../src/sessions/transition.ts';
import { recordedScreen, recording } from '../support/recordings.ts';
import { emptySandbox } from '../support/setup.ts';

const { observe, control, gate } = gemini;

/** A recorded screen ends with a note of the pane's title. */
function view(name) {
  const [screen, title] = recordedScreen('gemini', name).split('[title: ');
  return { screen, pane: { title } };
}

/** A pane that shows the next of these views each time that something is typed to it. */
function remoteShowing(...names) {
  const typed = [];
  const now = () => view(names[Math.min(typed.length, names.length - 1)]);
  const type = async (...input) => typed.push(...input);
  return {
    typed,
    session: {},
    screen: async () => now().screen,
    pane: async () => now().pane,
    press: type,
    paste: type,
  };
}

test.each([
  ['idle-after-turn', { state: 'idle_prompt', interrupted: false }],
  ['after-reject', { state: 'idle_prompt', interrupted: true }],
  ['running', { state: 'running' }],
  ['running-draft', { state: 'running' }],
  ['running-queued', { state: 'running' }],
  ['approval-shell', { state: 'permission', reason: 'Shell: touch g1' }],
  ['approval-edit', { state: 'permission', reason: 'WriteFile: Writing to a.txt' }],
  ['approval-subagent', { state: 'permission' }],
  ['folder-trust', { state: 'permission', reason: 'trust this folder?' }],
  ['question', { state: 'question', reason: 'Which colour?' }],
  ['plan', { state: 'plan' }],
  ['api-error', { state: 'error', reason: 'API Error: scripted failure' }],
])('the screen %s is read, with or without its title', (name, expected) => {
  const { screen, pane } = view(name);
  expect(observe.screen(screen, pane)).toMatchObject(expected);
  expect(observe.screen(screen)).toMatchObject(expected);
});

test.each(['approval-shell', 'api-error', 'running'])('%s quoted in a reply raises no alarm', (name) => {
  const { screen, pane } = view('idle-after-turn');
  const quoted = view(name).screen.replace(/^/gm, '  ');
  expect(observe.screen(screen.replace('Hello from the mock.', quoted), pane).state).toBe('idle_prompt');
});

test.each([
  ['plain-turn', { state: 'idle_prompt', outcome: 'finished', title: 'hello there' }],
  ['approval-approved', { state: 'idle_prompt', outcome: 'finished' }],
  ['approval-rejected', { state: 'permission', reason: 'Shell: touch g2' }],
  ['gate-deny', { state: 'idle_prompt', outcome: 'finished' }],
  ['interrupt', { state: 'running' }],
  ['api-error', { state: 'running', outcome: null }],
  ['resume', { conversation: expect.stringContaining('07-51') }],
  ['exit', { state: 'done', ended: 'exit' }],
])('the hooks of %s', (name, expected) => {
  const reports = recording('gemini', name).flatMap((payload) => observe.hook(payload) ?? []);
  const apply = (session, report, at) => transition(session, { ...report, source: 'hook', at });
  expect(reports.reduce(apply, blankSession('s', 0))).toMatchObject(expected);
});

test('an unknown screen or event is no evidence', () => {
  expect(observe.screen('$ ls\nREADME.md')).toBeUndefined();
  expect(observe.hook({ session_id: 's', hook_event_name: 'Novel' })).toBeUndefined();
  expect(observe.hook('text')).toBeUndefined();
});

test('a command is judged in the folder where it will run', () => {
  const payload = recording('gemini', 'gate-deny').find(({ tool_name }) => tool_name);
  const question = gate.read({ ...payload, tool_input: { command: 'git commit', dir_path: '../other' } });
  expect(question).toMatchObject({ command: 'git commit', directory: '/home/dev/wt/other' });
});

test("it resumes by id where Gemini knows the id, and otherwise the folder's latest", () => {
  const box = emptySandbox();
  box.write(`${box.home}/.gemini/tmp/app/chats/session-2026-01-01T00-00-11111111.jsonl`, '');
  vi.stubEnv('GEMINI_CLI_HOME', box.home);
  onTestFinished(() => vi.unstubAllEnvs());
  const resume = (sessionId) => gemini.launch({ sessionId, args: [], resume: true }).args;
  expect(resume('11111111-2222')).toEqual(['--resume', '11111111-2222']);
  expect(resume('33333333-2222')).toEqual(['--resume', 'latest']);
});

test.each([
  ['after the paste', ['running', 'approval-shell'], ['1 ']],
  ['after the last look', ['running', 'running-draft', 'approval-shell'], ['1 ', 'Tab']],
])('send gives a dialog that opens %s nothing that would answer it', async (_, views, typed) => {
  const remote = remoteShowing(...views);
  await expect(control.send(remote, '1')).rejects.toThrow('A dialog has just opened');
  expect(remote.typed).toEqual(typed);
});

test.each([
  ['approval-shell', 'permission', '1'],
  ['plan', 'plan', '2'],
])('approving %s takes the narrowest choice', async (name, kind, key) => {
  const remote = remoteShowing(name);
  await control.approve(remote, { kind });
  expect(remote.typed).toEqual([key]);
});

test.each(['2', 'blue'])('the answer "%s" picks an option', async (text) => {
  const remote = remoteShowing('question');
  await control.answer(remote, { kind: 'question' }, text);
  expect(remote.typed).toEqual(['2']);
});
