import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { onGitHub } from '../support/github.ts';
import { eventually, taskWith } from '../support/landing.ts';
import { heard, installMender, menderTask } from '../support/mender.ts';
import { shellTask, workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';
import { attach, openTerminal, viewedWindow } from '../support/terminal.ts';
import { reply } from '../support/usage.ts';

/** Presses keys once the screen shows something, and the picker has stopped holding keys back for a change. */
async function when(terminal, shown, ...keys) {
  await expect.poll(terminal.screen).toMatch(shown);
  await sleep(900);
  await terminal.press(...keys);
}

/** A terminal on which the picker's key has been pressed. */
async function openPopup(box, columns, lines) {
  await box.ad('tmux');
  const terminal = await attach(box, { columns, lines });
  await terminal.press('C-b', 'a');
  return terminal;
}

/** A task whose agent has made one reply, which costs two cents and holds a diagram. */
async function talkativeTask(box) {
  const agent = await agentTask(box, 'login');
  const said = JSON.stringify('```mermaid\nflowchart LR\n  Form --> Shop\n```');
  const transcript_path = box.write(join(box.home, 'talk.jsonl'), reply(1).replace('"private words"', said));
  await agent.fire('Stop', { transcript_path });
  return agent;
}

test('a task is read, renamed, merged, brought back and created without leaving the picker', async () => {
  const box = await workplace({ '.ad.toml': '[test]\ncommand = "true"\n' });
  await box.ad('tmux');
  const lines = Array.from({ length: 60 }, (_, index) => `line ${index}\n`).join('');
  await box.commit(await shellTask(box, 'login'), { 'login.js': lines }, 'feat: add login');
  const terminal = await openTerminal(box, ['ad', 'pick'], { columns: 80, lines: 24 });
  await when(terminal, /login +unreviewed .*↑1/, 'Tab', 'Tab');
  await when(terminal, /\[Diff\].*\n login.js\n @@.*\n \+line 0/, ...'J'.repeat(12));
  await when(terminal, /\+line 59/, ',', 'Home', 'new-', 'Enter');
  await when(terminal, /new-login +unreviewed/, 'm');
  await when(terminal, /Not all reviewed: new-login\.\n Merge new-login into main\?/, 'Enter', 'm', 'y');
  await when(terminal, /Let ad run these commands from app\?\n.*true/, 'y');
  await when(terminal, /No tasks yet[\s\S]*new-login landed on main/, 'u');
  await when(terminal, /Bring back which task\?\n > 1\. new-login/, 'Enter');
  // What is typed ahead goes to the questions, and is never taken for keys.
  await when(terminal, /> .* new-login /, 'n', 'Enter', 'Enter', 'squad', 'Enter');
  await when(terminal, /squad +untouched/, 'q');
  await expect.poll(terminal.screen).toContain('[exit 0]');
  expect(
    await terminal.tmux('display', '-p', '#{alternate_on}#{cursor_flag}#{wrap_flag}#{mouse_any_flag}'),
  ).toBe('0110');
});

test('tests run behind the keys, are cancelled, and their failure is handed back', async () => {
  const box = await workplace();
  const command = 'while [ -e "$HOME/hold" ]; do sleep 0.1; done; ! grep FAIL work';
  box.settings(`${installMender(box, 'true')}[test]\ncommand = '${command}'\n`);
  await box.commit(await menderTask(box, 'bad'), { work: 'FAIL: the sum is wrong' }, 'feat: bad');
  await box.commit(await menderTask(box, 'good'), { work: '' }, 'feat: good');
  const hold = box.write(join(box.home, 'hold'), '');
  const terminal = await openPopup(box, 80, 24);
  await when(terminal, /bad +unreviewed[\s\S]*good +unreviewed/, '*', 't');
  await when(terminal, /bad +testing[\s\S]*good +testing/, 'j', 'c');
  await when(terminal, /> .* good +unreviewed/, 't', 'q');
  await expect.poll(terminal.screen).not.toContain('waiting for you');
  rmSync(hold);
  await expect.poll(() => box.row('good')).toMatchObject({ tests: 'passed' });
  await terminal.press('C-b', 'a');
  await when(terminal, /bad +failing[\s\S]*good +ready[\s\S]*the sum is wrong[\s\S]*b hand back/, 'b');
  await expect.poll(() => heard(box)).toContain('FAIL: the sum is wrong');
});

test('a long command that comes behind another tab is approved only once it has been read', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  const terminal = await openPopup(box, 80, 24);
  await when(terminal, /login +untouched/, 'Tab', 'Tab');
  await expect.poll(terminal.screen).toContain('[Diff]');
  const hook = agent.awaitAnswer('Bash', { command: `${'echo harmless\n'.repeat(25)}rm -rf precious` });
  await when(terminal, /a read on/, 'a');
  await when(terminal, /\[Now\][\s\S]*a read on/, 'a');
  await when(terminal, /a read on/, 'a');
  await expect.poll(terminal.screen).toMatch(/rm -rf precious[\s\S]*a approve/);
  expect(await box.row('login')).toMatchObject({ state: 'permission' });
  await when(terminal, /a approve/, 'a');
  expect((await hook).stdout).toContain('"allow"');
});

test('several questions are answered in turn: by number, with ticks, and from the editor', async () => {
  const box = await workplace();
  const editor = box.write(join(box.bin, 'my-editor'), '#!/bin/sh\necho " and more" >>"$1"\n');
  await box.tmux('set-environment', '-g', 'EDITOR', editor);
  const agent = await agentTask(box, 'login');
  const options = ['Red', 'Green', 'Blue'].map((label) => ({ label }));
  const questions = ['Walls?', 'Trims?', 'Door?'].map((question, at) => ({
    question,
    options,
    multiSelect: at === 1,
  }));
  const hook = agent.awaitAnswer('AskUserQuestion', { questions });
  const terminal = await openPopup(box, 80, 24);
  await when(terminal, /\(3 of 3\) Door\?[\s\S]*1-3 choose/, '2', '1', '3', 'Enter', '4', 'Oak');
  await when(terminal, /^(?![\s\S]*1-3 choose)[\s\S]*Oak/, 'Escape');
  await when(terminal, /1-3 choose/, '2', '1', '3', 'Enter', '4', 'Enter');
  expect(JSON.parse((await hook).stdout).hookSpecificOutput.decision.updatedInput.answers).toEqual({
    'Walls?': 'Green',
    'Trims?': 'Red, Blue',
    'Door?': 'Oak',
  });
  await agent.fire('Stop');
  await when(terminal, /login +untouched/, 'r', 'one', 'C-j', 'two', 'C-g');
  await when(terminal, /To login:.*\n.*one.*\n.*two and more/, 'Escape');
  await when(terminal, /r reply/, 'r');
  await expect.poll(terminal.screen).toContain('two and more');
});

test('a reply answers no question that has come while it was typed, and is kept', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  const terminal = await openPopup(box, 80, 24);
  await when(terminal, /login +untouched/, 'r', 'yes, go ahead');
  await expect.poll(terminal.screen).toContain('yes, go ahead');
  const hook = agent.awaitAnswer('AskUserQuestion', {
    questions: [{ question: 'Drop the table?', options: [{ label: 'No' }] }],
  });
  await when(terminal, /login +question/, 'Enter');
  await when(terminal, /has just asked a question/, 'r');
  await when(terminal, /To login: Drop the table\?.*\n.*yes, go ahead/, 'C-u', 'never', 'Enter');
  expect((await hook).stdout).toContain('"Drop the table?":"never"');
});

test('a removal that is refused says so on its row, and force or parking is one key away', async () => {
  const box = await workplace();
  for (const name of ['one', 'two'])
    await box.commit(await shellTask(box, name), { [name]: '' }, 'feat: work');
  const terminal = await openPopup(box, 45, 24);
  await when(terminal, /> .* one +unreviewed/, 'd', 'y');
  await when(terminal, /D removes it all the same/, 'D', 'y');
  await when(terminal, /> .* two +unreviewed[\s\S]*Removed one/, 'P', 'y');
  await when(terminal, /two +parked/, 'Enter');
  await expect.poll(() => viewedWindow(box)).toBe('two');
});

test('an ended session is found and resumed, through a resize and without colour', async () => {
  const box = await workplace();
  await box.ad('run', '-d', '--name', 'job', 'true');
  await box.ad('wait', 'job');
  const terminal = await openTerminal(box, ['ad', 'pick'], { env: { NO_COLOR: '1' } });
  await when(terminal, /No tasks yet/, 'e');
  await terminal.resize(60, 15);
  await when(terminal, /job +done[\s\S]*R resume/, 'R');
  await expect.poll(() => box.row('job')).toMatchObject({ alive: true });
  expect(await terminal.screen('-e')).not.toContain('\x1b');
});

test('with two clients, the one that opened the picker jumps', async () => {
  const box = await workplace();
  await box.ad('tmux');
  await (await agentTask(box, 'login')).askFor('ls');
  for (const name of ['first', 'second']) await box.tmux('new-session', '-d', '-s', name);
  const opener = await openTerminal(box, ['tmux', '-u', '-S', box.socket, 'attach', '-t', 'first']);
  await when(opener, /\[first\]/, 'C-b', 'a');
  await expect.poll(opener.screen).toContain('PERMISSION');
  const other = await attach(box);
  await box.tmux('switch-client', '-c', await other.tmux('display', '-p', '#{pane_tty}'), '-t', 'second');
  await other.press('typing');
  await opener.press('Enter');
  await expect.poll(opener.statusLine).toContain('[work]');
  expect(await other.statusLine()).toContain('[second]');
});

test('a wide popup shows the cost in the row, and a drawn diagram beside it', async () => {
  const box = await workplace();
  await talkativeTask(box);
  const terminal = await openPopup(box, 250, 70);
  await when(terminal, /login +untouched .* \$0\.02 [\s\S]*Form --> Shop/, 'Left');
  await expect.poll(terminal.screen).toMatch(/REVIEW 1 +│.*\[Diagrams\][\s\S]*│ Form ├─+►│ Shop │/);
});

test("on a failed set-up's row, the preview is the set-up's, and tabs and keys are the agent's", async () => {
  const box = await workplace();
  box.settings('[worktrees]\nsetup = ["exit 3"]');
  const agent = await talkativeTask(box);
  const terminal = await openPopup(box, 80, 24);
  await when(terminal, /login +error .*the set-up failed[\s\S]*\$ exit 3/, 'Left');
  await when(terminal, /│ Form ├/, 's', 'y');
  await expect.poll(() => box.record(agent.id)).toMatchObject({ ended: 'stop' });
  expect(await box.row('login')).toMatchObject({ state: 'error', alive: true });
});

test('p opens a pull request from the popup, and the row follows', async () => {
  const { box, github } = await onGitHub();
  await box.commit(await shellTask(box, 'login'), { login: '1' }, 'feat: add login');
  const terminal = await openPopup(box, 80, 24);
  await when(terminal, /login +unreviewed/, 'p');
  await when(terminal, /Push login for a pull request\?/, 'y');
  await expect.poll(terminal.screen).toMatch(/pull\/1 +#1 open/);
  await expect.poll(terminal.screen).toMatch(/login +pr .*#1 open/);
  expect(github.pulls()).toMatchObject([{ title: 'feat: add login' }]);
});

test('what a key has begun is finished after the popup has closed', async () => {
  const box = await workplace();
  await box.ad('run', '-d', '--name', 'job', 'true');
  await box.ad('wait', 'job');
  const terminal = await openPopup(box, 100, 30);
  await when(terminal, /No tasks yet/, 'e');
  await when(terminal, /job +done/, 'R', 'q');
  await expect.poll(terminal.screen).not.toContain('R resume');
  await expect.poll(() => box.row('job')).toMatchObject({ alive: true });
});

test('the draft of an agent that is stopped is shown', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  const rule = '─'.repeat(60);
  box.write(
    await box.tmux('display', '-p', '-t', agent.pane, '#{pane_tty}'),
    `${rule}\n❯ half a thought\n${rule}\n`,
  );
  const terminal = await openPopup(box, 100, 30);
  await when(terminal, /login +untouched/, 's', 'y');
  await expect.poll(terminal.screen).toMatch(/ended[\s\S]*not sent:[\s\S]*half a thought/);
});

test("the popup outlives the last window of its tmux session, until it has told of the task's end", async () => {
  const box = await workplace();
  await box.commit(await shellTask(box, 'login'), { login: '1' }, 'feat: add login');
  await box.ad('tmux');
  await box.tmux('kill-pane', '-t', box.env.TMUX_PANE);
  const terminal = await attach(box);
  await terminal.press('C-b', 'a');
  await when(terminal, /login +unreviewed/, 'D', 'y');
  await when(terminal, /No tasks yet[\s\S]*Removed login/, 'q');
  await expect.poll(terminal.screen).toContain('[exited]');
});

test('a popup is not taken for the pane that its server has inherited from another tmux', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  await agent.askFor('ls');
  await box.tmux('set-environment', '-g', 'TMUX_PANE', agent.pane);
  const terminal = await openPopup(box, 100, 30);
  await when(terminal, /login +permission/, 'P', 'y');
  await expect.poll(terminal.screen).toContain('was at work, and is stopped');
});

test('the status line says that a task has landed by itself', async () => {
  const box = await workplace();
  await taskWith(box, 'login', { form: 'x' });
  const terminal = await attach(box);
  await box.tmux('set', '-g', 'display-time', '60000');
  await box.ad('merge', 'login', '--auto');
  await expect.poll(terminal.statusLine, { timeout: 60_000 }).toContain('login landed on main.');
});

test('a stuck landing goes on only after a yes, and says so once its cause may have gone', async () => {
  const box = await workplace();
  box.settings('[test]\ncommand = "false"\n[merge]\nattempts = 0\n');
  const agent = await agentTask(box, 'bad');
  await box.commit(box.worktree('bad'), { work: '' }, 'feat: bad');
  await box.ad('merge', 'bad', '--auto');
  await eventually(() => box.row('bad')).toMatchObject({ landing: { step: 'stopped' } });
  const terminal = await openPopup(box, 100, 24);
  await when(terminal, /bad +stuck[\s\S]*b hand back/, 'b');
  await when(terminal, /bad will then land by itself\. y\/N/, 'n');
  await agent.fire('UserPromptSubmit', { prompt: 'Mend it' });
  await box.commit(box.worktree('bad'), { more: '' }, 'fix: it');
  await agent.fire('Stop');
  await expect.poll(terminal.screen).toMatch(/bad +stuck.*has worked since[\s\S]*│ m merge/);
});

test('a reply that was not sent is there when the picker is opened again', async () => {
  const box = await workplace();
  await shellTask(box, 'login');
  const terminal = await openPopup(box, 80, 24);
  await when(terminal, /login +untouched/, 'r', 'echo kept');
  await when(terminal, /To login:[\s\S]*echo kept/, 'Escape');
  await when(terminal, /r reply/, 'q');
  await when(terminal, /^(?![\s\S]*untouched)/, 'C-b', 'a');
  await when(terminal, /login +untouched/, 'r');
  await expect.poll(terminal.screen).toMatch(/To login:[\s\S]*echo kept/);
});

test('the question before a merge names comments that are not sent', async () => {
  const box = await workplace();
  await box.commit(await shellTask(box, 'login'), { 'login.js': 'one\n' }, 'feat: add login');
  await box.ad('comment', 'login', 'login.js:1', 'Why?');
  const terminal = await openTerminal(box, ['ad', 'pick'], { columns: 80, lines: 24 });
  await when(terminal, /login +unreviewed/, 'm');
  await expect.poll(terminal.screen).toContain('With comments not sent: login.');
});
