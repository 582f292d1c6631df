import { expect, test } from 'vitest';
import { workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';
import { attach, viewedWindow } from '../support/terminal.ts';

async function wired() {
  const box = await workplace();
  await box.ad('tmux');
  return { box, terminal: await attach(box) };
}

test("wiring can be repeated, and keeps the user's status line, keys and hooks", async () => {
  const box = await workplace();
  await box.tmux('set', '-g', 'status-right', 'mine %H #{session_name}', ';', 'bind', 'A', 'clock-mode');
  await box.tmux('set-hook', '-g', 'client-attached', 'display hello');
  const everything = () =>
    box
      .tmux('show', '-g', ';', 'list-keys', ';', 'show-hooks', '-g')
      .then((text) => text.replace(/^@ad_status.*\n/m, ''));
  expect((await box.tryAd('tmux')).stderr).toContain('prefix A is yours');
  const once = await everything();
  await box.ad('tmux');
  expect(await everything()).toBe(once);
  expect(await box.tmux('show', '-gv', 'status-right')).toMatch(/@ad_status.*mine %H #\{session_name\}$/);
  expect(once).toMatch(/prefix +A +clock-mode/);
  expect(once).toContain('client-attached[0] display-message hello');
  expect(once).not.toContain('#(');
});

test("ad new leaves the user's own server alone", async () => {
  const box = await workplace();
  const everything = () =>
    box.tmux('show', '-g', ';', 'list-keys').then((text) => text.replace(/^@ad_.*\n/gm, ''));
  const before = await everything();
  await agentTask(box, 'login');
  expect(await everything()).toBe(before);
});

test("the status line says who is blocked, why and for how long, with the agent's text as text", async () => {
  const { box, terminal } = await wired();
  const agent = await agentTask(box, 'login');
  await agent.askFor('#[bg=red]#(id)%H ##,};');
  await expect.poll(terminal.statusLine).toMatch(/!1 +login blocked \d+s: Bash: #\[bg=red\]#\(id\)%H ##,\};/);
  await expect.poll(terminal.statusLine).toMatch(/blocked [1-9]\d*s/);
  await expect.poll(() => box.tmux('display', '-p', '-t', agent.pane, '#{@ad_icon}')).toBe('!');
  await box.ad('rm', 'login');
  await expect.poll(() => box.tmux('show', '-gv', '@ad_status')).toBe('');
});

test('a result is unread until its pane is looked at, even once the watcher has ended', async () => {
  const { box, terminal } = await wired();
  const agent = await agentTask(box, 'login');
  await box.tmux('send-keys', '-t', agent.pane, '3', 'Enter');
  await expect.poll(terminal.statusLine).toContain('login error');
  await expect.poll(() => box.watcherPid).toBeNaN();
  await terminal.press('C-b', 'n');
  await expect.poll(terminal.statusLine).not.toContain('login error');
  expect(await box.row('login')).toMatchObject({ state: 'error', unread: false });
});

test('the next key goes to the most urgent, and cycles', async () => {
  const { box, terminal } = await wired();
  const [idle, second, first] = [
    await agentTask(box, 'idle'),
    await agentTask(box, 'second'),
    await agentTask(box, 'first'),
  ];
  await (await agentTask(box, 'busy')).fire('UserPromptSubmit');
  await first.askFor('one');
  await second.askFor('two');
  await idle.fire('Stop');
  for (const name of ['first', 'second', 'idle', 'first']) {
    await terminal.press('C-b', 'A');
    await expect.poll(() => viewedWindow(box)).toBe(name);
  }
});

test('the picker opens in a popup, updates live, previews, filters and jumps', async () => {
  const { box, terminal } = await wired();
  const [login, search] = [await agentTask(box, 'login'), await agentTask(box, 'search')];
  await search.fire('UserPromptSubmit');
  await terminal.press('C-b', 'a');
  await expect
    .poll(terminal.screen)
    .toMatch(/RUNNING[\s\S]*search[\s\S]*REVIEW[\s\S]*login[\s\S]*the stand-in of search/);
  await login.askFor('make');
  await box.tmux('send-keys', '-t', search.pane, 'typed just now');
  await expect
    .poll(terminal.screen)
    .toMatch(/PERMISSION[\s\S]*login.*Bash: make[\s\S]*RUNNING[\s\S]*typed just now/);
  await terminal.type('/lgn');
  await expect.poll(terminal.screen).toContain('the stand-in of login');
  await expect.poll(terminal.screen).not.toContain('RUNNING');
  await terminal.press('Enter');
  await expect.poll(() => viewedWindow(box)).toBe('login');
});

test('typed in a pane, ad pick opens a popup that Esc closes', async () => {
  const { terminal } = await wired();
  await terminal.press('ad pick; echo "left $?"', 'Enter');
  await expect.poll(terminal.screen).toMatch(/│ +No tasks yet/);
  await terminal.press('Escape');
  await expect.poll(terminal.screen).toContain('left 0');
});
