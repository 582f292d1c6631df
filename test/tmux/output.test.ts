import { join } from 'node:path';
import { expect, test } from 'vitest';
import { emptySandbox, workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';

// What tmux prints differs from one version to the next. CI runs these on each.

test.each(['$HOME ${USER} $_', '\\$HOME \\\\ \\037', '#(echo "$PWD")\té'])(
  'a status-right of %j is kept, and given back',
  async (mine) => {
    const box = await workplace();
    const copy = ['set', '-gF', '@same', '#{==:#{status-right},#{@wanted}}', ';', 'show', '-gv', '@same'];
    const is = (wanted) => box.tmux('set', '-g', '@wanted', wanted, ';', ...copy);
    await box.tmux('set', '-g', 'status-right', mine);
    await box.ad('tmux');
    await box.ad('tmux');
    expect(await is(`#{?@ad_status,#{E:@ad_fit} ,}${mine}`)).toBe('1');
    await box.ad('uninstall', '--yes');
    expect(await is(mine)).toBe('1');
  },
);

test("no title, tag or name can pass for another pane's row", async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  const forged = ['x', '/s', 1, 1, agent.pane, '@1', 'w:1.0', 1, 1, 1, '', 'sh', ''];
  for (const [field, row] of [
    ['\t', '\n'],
    ['\\037', '\\036\n'],
  ]) {
    const text = `x${row}${forged.slice(1).join(field)}`;
    const pane = await box.tmux('new-window', '-dP', '-F', '#{pane_id}');
    await box.tmux('set', '-w', '-t', pane, '@ad_task', text, ';', 'select-pane', '-t', pane, '-T', text);
    await box.tmux('rename-session', text);
    await box.ad('stop', 'login', '--turn');
    expect(await box.tryAd('wait', 'login')).toMatchObject({ exitCode: 0 });
    expect(await box.row('login')).toMatchObject({ state: 'idle_prompt', alive: true });
  }
});

test('a title and a socket with a dollar sign are read as they are', async () => {
  const box = emptySandbox();
  box.socket = join(box.root, '$work');
  await box.initRepo();
  const created = await box.tmux('new-session', '-dP', '-F', '#{pid},0 #{pane_id}');
  [box.env.TMUX, box.env.TMUX_PANE] = `${box.socket},${created}`.split(' ');
  await box.ad('run', '-d', '--name', 'job', '--', 'sh', '-c', `printf '\\033]2;%s\\007' '$HOME'; sleep 600`);
  await expect.poll(() => box.row('job')).toMatchObject({ state: 'running', title: '$HOME' });
  const agent = await agentTask(box, 'login');
  await box.ad('rm', 'login');
  expect(await box.tmux('list-panes', '-a', '-F', '#{pane_id}')).not.toContain(agent.pane);
});

test('with a client in control mode, the picker draws in its pane', async () => {
  const box = await workplace();
  await agentTask(box, 'login');
  const options = { stdin: 'pipe', env: { TMUX: undefined } };
  const client = box.run('tmux', ['-S', box.socket, '-C', 'attach'], options);
  await expect.poll(() => box.tmux('list-clients', '-F', '#{client_control_mode}')).toBe('1');
  await box.tmux('send-keys', '-t', box.env.TMUX_PANE, 'ad pick', 'Enter');
  await expect.poll(() => box.screen(box.env.TMUX_PANE)).toMatch(/login +idle/);
  client.stdin.end();
  await client;
});
