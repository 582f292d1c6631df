import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workplace } from '../support/setup.ts';
import { agentTask, fireHook, standInOf } from '../support/stand-in.ts';

/** A dialog whose hook waits, as in an interactive Claude Code. Resolves to the hook, once the dialog shows. */
async function openDialog(box, agent, command) {
  const payload = {
    session_id: agent.id,
    hook_event_name: 'PermissionRequest',
    tool_name: 'Bash',
    tool_input: { command },
  };
  const hook = fireHook(box, payload, {
    ...agent.env,
    CLAUDE_PID: String(agent.pid),
    CLAUDE_CODE_ENTRYPOINT: 'cli',
  });
  await expect.poll(() => box.row('login')).toMatchObject({ reason: `Bash: ${command}` });
  return { hook, id: (await box.row('login')).dialog };
}

test('approving never answers a dialog other than the one that was shown', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  expect((await box.tryAd('approve', 'login')).stderr).toContain('No dialog is open');
  const first = await openDialog(box, agent, 'ls');
  const second = await openDialog(box, agent, 'rm -r src');
  // The first was answered by hand, of which nothing tells its hook.
  expect((await first.hook).stdout).toBe('');
  expect((await box.tryAd('approve', 'login', '--dialog', first.id)).stderr).toContain(
    'Another dialog is open now: Bash: rm -r src',
  );
  expect((await box.tryAd('send', 'login', 'yes')).exitCode).toBe(1);

  const rejecting = box.tryAd('reject', 'login', '--dialog', second.id, 'keep "src"');
  expect(JSON.parse((await second.hook).stdout).hookSpecificOutput.decision).toEqual({
    behavior: 'deny',
    message: 'keep "src"',
    interrupt: false,
  });
  await agent.fire('Stop');
  expect((await rejecting).exitCode).toBe(0);
  expect(await box.must('ls', [join(box.state, 'requests')])).toBe('');
});

async function conversed(box, name, env = {}) {
  Object.assign(box.env, env);
  const agent = await agentTask(box, name);
  for (const key of Object.keys(env)) delete box.env[key];
  const transcript_path = box.write(join(box.home, `${name}.jsonl`), '');
  await agent.fire('UserPromptSubmit', { transcript_path });
  await agent.fire('Stop');
  rmSync(join(box.root, `started-${name}`));
  return agent;
}

test('restart keeps the pane, the conversation and the settings folder, and says when history is missing', async () => {
  const box = await workplace();
  const before = await conversed(box, 'login', { CLAUDE_CONFIG_DIR: '/first' });
  await box.must('ad', ['restart', 'login'], { env: { CLAUDE_CONFIG_DIR: '/second' } });
  const after = await standInOf(box, 'login');
  expect(after.args.slice(2)).toEqual(['--resume', before.id]);
  expect(after).toMatchObject({ pane: before.pane, env: { CLAUDE_CONFIG_DIR: '/first', AD_TASK: 'login' } });
  rmSync(join(box.home, 'login.jsonl'));
  expect((await box.tryAd('restart', 'login')).stderr).toContain('history is missing');
  expect(await box.row('login')).toMatchObject({ alive: true, session_id: before.id });
});

test('restore brings back what was open when tmux died, though pane ids have started again', async () => {
  const box = await workplace();
  const [open, closed] = [await conversed(box, 'open'), await conversed(box, 'closed')];
  box.write(box.worktree('open', 'unsaved'), 'work');
  await box.tmux('kill-pane', '-t', closed.pane);
  await expect.poll(() => box.record(closed.id)?.dismissed).toBe(true);
  await box.tmux('kill-server');
  await expect.poll(() => box.enterTmux().then(() => true)).toBe(true);
  await box.tmux('new-window', '-d');
  await expect.poll(() => box.row('open')).toMatchObject({ alive: false, pane: '%1' });

  expect(await box.ad('restore')).toBe('open is back in pane %2');
  expect((await standInOf(box, 'open')).args.slice(2)).toEqual(['--resume', open.id]);
  expect([box.read(box.worktree('open', 'unsaved')), await box.ad('restore')]).toEqual(['work', '']);
});

test('restore brings back an agent that took its leave as tmux died, and not one that the user had quit', async () => {
  const box = await workplace();
  const [cutOff, quit] = [await conversed(box, 'cut-off'), await conversed(box, 'quit')];
  await quit.fire('SessionEnd', { reason: 'prompt_input_exit' });
  await box.tmux('send-keys', '-t', quit.pane, '0', 'Enter');
  await expect.poll(() => box.record(quit.id)?.exit_code).toBe(0);
  await cutOff.fire('SessionEnd', { reason: 'prompt_input_exit' });
  await box.tmux('kill-server');
  await expect.poll(() => box.enterTmux().then(() => true)).toBe(true);
  await box.ad('restore');
  expect([(await box.row('cut-off')).agent, (await box.row('quit')).agent]).toEqual(['claude', 'shell']);

  await box.ad('resume', 'quit', '-d');
  await expect.poll(() => box.record(quit.id).ended).toBe(null);
});

test('a session whose process and pane are unknown can be taken off the board', async () => {
  const box = await workplace();
  const payload = { session_id: 'far', cwd: box.repo, hook_event_name: 'PermissionRequest' };
  await fireHook(box, payload, { CLAUDE_PID: '0', TMUX: '' });
  expect((await box.tryAd('open', 'app')).stderr).toContain('ad stop far');
  await box.ad('stop', 'far');
  expect(await box.rows()).toEqual([]);
});
