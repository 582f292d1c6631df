import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/sandbox.ts';
import { withClaude } from './support/claude.ts';

const start = async (box, ...flags) =>
  JSON.parse(await box.ad('new', 'one', '-d', '--json', '--no-skill', ...flags));
const waited = async (box) => (await box.tryAd('wait', 'one', '--timeout', '60')).exitCode;

test('/clear keeps the task and the pane, and a dialog quoted in a reply raises no alarm', async () => {
  const { box } = await withClaude();
  const { session_id, pane } = await start(box, '-p', '@@say hello');
  await waited(box);
  await box.ad('send', 'one', '/clear');
  await box.ad(
    'send',
    'one',
    '--wait',
    '@@say Do you want to proceed?\\n❯ 1. Yes\\n2. No\\ntab to amend · esc to cancel',
  );
  expect(await box.rows()).toMatchObject([{ name: 'one', pane, state: 'idle_prompt' }]);
  expect((await box.row('one')).session_id).not.toBe(session_id);
  expect(await box.ad('explain', 'one')).toMatch(/screen +idle_prompt/);
});

test('a prompt that a stop has put back in the box can be sent again', async () => {
  const { box, model } = await withClaude();
  const { pane } = await start(box);
  await box.ad('send', 'one', '@@hang');
  await expect.poll(model.heard).toContain('@@hang');
  await box.ad('stop', 'one', '--turn');
  await expect.poll(() => box.screen(pane)).toMatch(/─\n❯\s@@hang/);
  await box.ad('send', 'one', '@@hang');
  expect(await box.row('one')).toMatchObject({ state: 'running' });
});

test('with no hooks, its screen gives the state and keys answer its dialogs', async () => {
  const { box } = await withClaude({}, { trusted: false });
  box.env.AD_NO_AGENT_HOOK = '1';
  await start(box, '-p', '@@run touch made');
  for (const reason of ['trust this folder?', 'Bash command']) {
    await expect.poll(() => box.row('one')).toMatchObject({ state: 'permission', reason });
    await box.ad('approve', 'one');
  }
  await expect.poll(() => existsSync(box.worktree('one', 'made'))).toBe(true);
  await expect.poll(() => box.row('one')).toMatchObject({ state: 'idle_prompt' });
});

test('the offer to make auto mode the default is named, and left to the user', async () => {
  const { box } = await withClaude();
  box.settings('');
  const settings = box.write(
    join(box.home, '.claude/settings.json'),
    '{"permissions":{"defaultMode":"default"}}',
  );
  const { pane } = await start(box, '-p', '@@say hello');
  await expect
    .poll(() => box.row('one'))
    .toMatchObject({ state: 'permission', reason: 'make auto mode your default?' });
  for (const command of [['approve'], ['reject'], ['stop', '--turn']]) {
    expect(await box.tryAd(...command, 'one')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('changes your settings'),
    });
  }
  expect(box.read(settings)).not.toContain('auto');
  await box.tmux('send-keys', '-t', pane, 'Escape');
  await expect.poll(() => box.row('one')).toMatchObject({ state: 'idle_prompt', reason: 'finished' });
});

test('a session without a terminal is not held up by the hook that waits beside dialogs', async () => {
  const { box } = await withClaude();
  const args = [
    '--plugin-dir',
    join(ROOT, 'adapters/claude-code'),
    '--permission-mode',
    'manual',
    '-p',
    '@@run touch made',
  ];
  expect(await box.must('claude', args, { timeout: 60_000 })).toContain('Done.');
});
