import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { onGitHub } from '../support/github.ts';
import { shellTask, workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';
import { attach, openTerminal } from '../support/terminal.ts';
import { reply } from '../support/usage.ts';

/** Presses keys once the screen shows something, and the picker has stopped holding keys back for a change. */
async function when(terminal, shown, ...keys) {
  await expect.poll(terminal.screen).toMatch(shown);
  await sleep(600);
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

test('a task is read, merged, brought back and created without leaving the picker', async () => {
  const box = await workplace({ '.ad.toml': '[test]\ncommand = "true"\n' });
  await box.ad('trust');
  await box.ad('tmux');
  const lines = Array.from({ length: 60 }, (_, index) => `line ${index}\n`).join('');
  await box.commit(await shellTask(box, 'login'), { 'login.js': lines }, 'feat: add login');
  const terminal = await openTerminal(box, ['ad', 'pick'], { columns: 100, lines: 24 });
  await when(terminal, /login .*↑1/, 'Tab', 'Tab');
  await when(terminal, /\[Diff\][\s\S]*\+line 0/, ...'J'.repeat(12));
  await when(terminal, /\+line 59/, 'm');
  await when(terminal, /Merge login into main\?/, 'y');
  await when(terminal, /login landed[\s\S]*Press any key/, 'Space');
  await when(terminal, /No tasks yet/, 'u', 'y');
  await when(terminal, /> .* login +done/, 'n');
  await when(terminal, /What kind/, 'Enter');
  await when(terminal, /What is it called/, 'search', 'Enter');
  await when(terminal, /Press any key/, 'Space');
  await when(terminal, /search +idle/, 'q');
  await expect.poll(terminal.screen).toContain('[exit 0]');
  expect(await terminal.tmux('display', '-p', '#{alternate_on}#{cursor_flag}#{wrap_flag}')).toBe('011');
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
  await when(terminal, /login +idle .* \$0\.02 /, 'Left');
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
  await when(terminal, /login +idle/, 'p');
  await when(terminal, /Push feat\/login for a pull request\?/, 'y');
  await when(terminal, /pull\/1 +#1 open[\s\S]*Press any key/, 'Space');
  await expect.poll(terminal.screen).toMatch(/login +pr .*#1 open/);
  expect(github.pulls()).toMatchObject([{ title: 'feat: add login' }]);
});

test('Ctrl-C stops a merge that the picker runs in its own process, and the picker goes on', async () => {
  const box = await workplace();
  box.settings('test.command = "echo $PPID >$HOME/parent; sleep 600"');
  await box.commit(await shellTask(box, 'login'), { login: '1' }, 'feat: add login');
  const terminal = await openPopup(box, 100, 30);
  await when(terminal, /login +idle/, 'm', 'y');
  const parent = join(box.home, 'parent');
  await expect.poll(() => box.read(parent)).toMatch(/\d\n/);
  expect(await box.must('ps', ['-o', 'args=', '-p', box.read(parent).trim()])).toMatch(/ pick\b/);
  await when(terminal, /Test the result/, 'C-c');
  await when(terminal, /Cancelled[\s\S]*Press any key/, 'Space');
  await expect.poll(terminal.screen).toMatch(/login +idle/);
  expect(await box.git('log', '--format=%s', 'main')).toBe('chore: start');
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
  await when(terminal, /login +idle/, 's', 'y');
  await when(terminal, /not sent:[\s\S]*half a thought[\s\S]*Press any key/, 'Space');
  await expect.poll(terminal.screen).toMatch(/login +done/);
});

test("the popup outlives the last window of its tmux session, until it has told of the task's end", async () => {
  const box = await workplace();
  await box.commit(await shellTask(box, 'login'), { login: '1' }, 'feat: add login');
  await box.ad('tmux');
  await box.tmux('kill-pane', '-t', box.env.TMUX_PANE);
  const terminal = await attach(box);
  await terminal.press('C-b', 'a');
  await when(terminal, /login +idle/, 'm', 'y');
  await when(terminal, /login landed[\s\S]*Press any key/, 'Space');
  await when(terminal, /No tasks yet/, 'q');
  await expect.poll(terminal.screen).toContain('[exited]');
});

test('a popup is not taken for the pane that its server has inherited from another tmux', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  await box.commit(box.worktree('login'), { login: '1' }, 'feat: add login');
  await agent.askFor('ls');
  await box.tmux('set-environment', '-g', 'TMUX_PANE', agent.pane);
  const terminal = await openPopup(box, 100, 30);
  await when(terminal, /login +permission/, 'm', 'y');
  await expect.poll(terminal.screen).toContain('The agent of login is busy');
});
