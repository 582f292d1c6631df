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
      .then((text) => text.replace(/^@ad_status.*\n/gm, ''));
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

test('each client gets as much of the segment as leaves its windows and counts in view', async () => {
  const box = await workplace();
  // As release 0.2.0 wired it, with the rest as long as tmux's own.
  await box.tmux('set', '-g', 'status-right', `#{?@ad_status,#{@ad_status} ,}"a-host-name" %H:%M %d-%b-%y`);
  await box.tmux('set', '-g', 'status-right-length', '130');
  await box.ad('tmux');
  await (await agentTask(box, 'peek-api')).askFor('sh ./scripts/deploy.sh --everything');
  const [narrow, wide] = [await attach(box, { columns: 80, lines: 24 }), await attach(box, { columns: 160 })];
  const lineWith = (segment) => new RegExp(`^\\[work\\] 0:\\w+\\* 1:peek-api +${segment} *"a-host-name" `);
  await expect.poll(wide.statusLine).toMatch(lineWith('!1  peek-api blocked \\d+s: Bash: sh .*…'));
  await expect.poll(narrow.statusLine).toMatch(lineWith('!1  peek-api'));
  await narrow.resize(100, 24);
  await expect.poll(narrow.statusLine).toMatch(lineWith('!1  peek-api blocked \\d+s'));
  await narrow.resize(66, 24);
  await expect.poll(narrow.statusLine).toMatch(lineWith('!1'));
  await narrow.resize(30, 24);
  await expect.poll(narrow.statusLine).toMatch(/^\[work\] .*!1/);
  expect(await box.tmux('show', '-g')).not.toContain('#(');
});

test("a pane that is split off a task's window starts in its worktree, unless it was told where", async () => {
  const { box, terminal } = await wired();
  const agent = await agentTask(box, 'login');
  const folders = (target) =>
    box.tmux('list-panes', '-t', target, '-F', '#{pane_current_path}').then((all) => all.split('\n'));
  await terminal.press('C-b', '"');
  await expect.poll(() => folders(box.env.TMUX_PANE)).toEqual([box.repo, box.repo]);
  await box.ad('open', 'login');
  await terminal.press('C-b', '"');
  await expect.poll(() => folders(agent.pane)).toEqual([box.worktree('login'), box.worktree('login')]);
  await box.tmux('split-window', '-h', '-f', '-t', agent.pane, '-c', box.home);
  await box.tmux('split-window', '-h', '-f', '-t', agent.pane, '-c', box.repo, 'sleep 600');
  await expect.poll(async () => (await folders(agent.pane)).slice(2).sort()).toEqual([box.home, box.repo]);
});
