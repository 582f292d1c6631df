import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/host/programs.ts';
import { shellTask, workplace } from '../support/setup.ts';
import { agentTask, fireHook } from '../support/stand-in.ts';
import { attach, openTerminal, viewedWindow } from '../support/terminal.ts';

test('a hook that names no pane takes none of those in its directory', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  const cwd = box.worktree('login');
  await box.tmux('split-window', '-d', '-t', agent.pane, '-c', cwd);
  const payload = { session_id: 'stray', cwd, hook_event_name: 'SessionStart' };
  await fireHook(box, payload, { TMUX_PANE: undefined, CLAUDE_PID: String(process.pid) });
  await expect.poll(() => box.record('stray')).toMatchObject({ tmux_pane_id: null });
  expect(box.record(agent.id)).toMatchObject({ tmux_pane_id: agent.pane, ended: null });
});

test('windows and panes open beside their caller, not where the user is looking', async () => {
  const box = await workplace();
  box.settings('[worktrees]\nsetup = []\npanes = ["sleep 600"]');
  await box.tmux('new-session', '-d', '-s', 'reading', '-n', 'mail');
  await attach(box);
  await box.tmux('switch-client', '-t', 'reading');
  await shellTask(box, 'login');
  await box.ad('run', '-d', '--name', 'job', '--', 'sleep', '600');
  const panes = () => box.tmux('list-panes', '-a', '-F', '#{session_name}:#{window_name}');
  await expect.poll(panes).toMatch(/^reading:mail\nwork:\w+\nwork:login\nwork:login\nwork:job$/);
  expect(await viewedWindow(box)).toBe('mail');
});

test('with windows and panes numbered from 1, renumbered and renamed, the right one is reached', async () => {
  const box = await workplace();
  for (const option of ['base-index 1', 'pane-base-index 1', 'renumber-windows on'])
    await box.tmux('set', '-g', ...option.split(' '));
  const [, second] = [await agentTask(box, 'first'), await agentTask(box, 'second')];
  await box.ad('rm', 'first');
  await box.tmux('rename-window', '-t', second.pane, 'first');
  await box.tmux('split-window', '-b', '-t', second.pane);
  await shellTask(box, 'first');
  expect(await box.ad('tail', 'second')).toContain('the stand-in of second');
  await box.ad('rm', 'first');
  await box.ad('open', 'second');
  expect(await box.tmux('display', '-p', '-t', 'work:', '#{pane_id} #{pane_index}')).toBe(`${second.pane} 2`);
});

/** Puts a tmux on PATH that notes its calls, and returns those of a process. */
function noteTmuxCalls(box) {
  const log = box.write(join(box.root, 'calls'), '');
  const script = `#!/bin/sh\nprintf '%s\\0' "$PPID $*" >>${log}\nexec ${findProgram('tmux')} "$@"\n`;
  box.link('tmux', box.write(join(box.root, 'noting'), script));
  return (pid) =>
    box
      .read(log)
      .split('\0')
      .filter((call) => call.startsWith(`${pid} `));
}

test('with 20 live sessions out of 100, neither the watcher nor a key calls tmux for each', async () => {
  const box = await workplace();
  const callsOf = noteTmuxCalls(box);
  for (let index = 0; index < 80; index++) {
    const ended = { session_id: `ended-${index}`, state: 'done', updated_at: new Date().toISOString() };
    box.write(join(box.state, `agents/ended-${index}.json`), JSON.stringify(ended));
  }
  for (let index = 0; index < 20; index++) {
    const opened = await box.tmux(
      'new-window',
      '-dP',
      '-F',
      '#{pane_id} #{pane_pid}',
      'while echo; do sleep 1; done',
    );
    const [TMUX_PANE, CLAUDE_PID] = opened.split(' ');
    const payload = { session_id: `live-${index}`, cwd: `/work-${index}`, hook_event_name: 'SessionStart' };
    await fireHook(box, payload, { TMUX_PANE, CLAUDE_PID });
  }
  const screensPerCall = () => callsOf(box.watcherPid).map((call) => call.match(/capture-pane/g)?.length);
  await expect.poll(screensPerCall).toContain(20);

  const terminal = await openTerminal(box, ['sh', '-c', 'echo $$ >picker; exec ad pick --inline']);
  await expect.poll(terminal.screen).toContain('work-1');
  await terminal.press('Down');
  const panesAskedAbout = () =>
    new Set(callsOf(box.read('picker').trim()).flatMap((call) => call.match(/%\d+/g) ?? [])).size;
  await expect.poll(panesAskedAbout).toBe(2);
  await terminal.press('q');
  await expect.poll(terminal.screen).toContain('[exit 0]');
  expect(panesAskedAbout()).toBe(2);
});
