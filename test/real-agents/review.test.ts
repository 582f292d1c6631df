import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { taskWith } from '../support/landing.ts';
import { configure, withClaude } from './support/claude.ts';
import { withCodex } from './support/codex.ts';
import { withGemini } from './support/gemini.ts';
import { withOpenCode } from './support/opencode.ts';
import { withPi } from './support/pi.ts';

test.each([
  ['claude', withClaude],
  ['codex', withCodex],
])('%s is rewound, hears of that with a typed prompt, and is sent comments', async (name, withAgent) => {
  const { box, model } = await withAgent();
  configure(box, 'settings.json', { permissions: { allow: ['Bash'] } });
  const { pane } = JSON.parse(
    await box.ad('new', 'a', '-d', '-a', name, '--no-skill', '--json', '-p', '@@run echo one >file'),
  );
  const file = box.worktree('a', 'file');
  await box.ad('wait', 'a');
  box.write(file, 'one\nmine\n');
  await box.ad('send', 'a', `@@run echo ruined >file; ${box.state}/bin/ad comment a file:1 Unsure`, '--wait');
  expect(await box.ad('diff', 'a', '--turn', '1')).toMatch(/\n\+one$/);
  await box.ad('rewind', 'a');
  expect(box.read(file)).toBe('one\nmine\n');

  await box.tmux('send-keys', '-t', pane, '-l', '@@say Typed');
  await expect.poll(() => box.screen(pane)).toContain('@@say Typed');
  await box.tmux('send-keys', '-t', pane, 'End', 'Enter');
  await expect.poll(model.heard).toContain('as it was before turn 2');
  await expect.poll(() => box.ad('log', 'a')).toMatch(/turn +3/);
  await box.ad('comment', 'a', 'file:2', 'Keep this');
  await box.ad('review', 'a', '--send');
  await expect.poll(model.heard).toContain(`(from ${name}; these lines have changed since)`);
  expect(model.heard()).toContain('2. file:2\\n> mine\\nKeep this');
});

test.each([
  ['claude', withClaude],
  ['codex', withCodex],
  ['pi', withPi],
  ...(process.env.AD_TEST_BRIEF
    ? []
    : [
        ['gemini', withGemini],
        ['opencode', withOpenCode],
      ]),
])('%s gives a second opinion, with nobody to answer it', async (name, withAgent) => {
  const { box } = await withAgent();
  const directory = await taskWith(box, 'a');
  // The prompt quotes the task's subjects, from which the scripted model takes its cue.
  await box.commit(directory, { file: 'one\n' }, `@@run ${box.state}/bin/ad comment a file:1 'Off by one'`);
  expect(JSON.parse(await box.ad('review', 'a', '--by', name, '--json')).comments).toMatchObject([
    { path: 'file', line: 1, text: 'Off by one', author: name },
  ]);
  expect(box.read(join(directory, 'file'))).toBe('one\n');
});

test('comments that Claude Code has taken up in the middle of a turn stay sent when it is ended', async () => {
  const { box, model } = await withClaude();
  configure(box, 'settings.json', { permissions: { allow: ['Bash'], defaultMode: 'default' } });
  await box.ad(
    'new',
    'a',
    '-d',
    '--no-skill',
    '-p',
    '@@run touch ~/began; until [ -e ~/go ]; do sleep 0.1; done',
  );
  await expect.poll(() => existsSync(join(box.home, 'began')), { timeout: 60_000 }).toBe(true);
  await box.ad('comment', 'a', 'README.md:1', 'Mend this\n@@hang');
  await box.ad('review', 'a', '--send');
  box.write(join(box.home, 'go'), '');
  await expect.poll(model.heard).toContain('Mend this');
  await box.ad('park', 'a');
  await expect.poll(() => box.ad('log', 'a')).toMatch(/state +done/);
  expect(await box.ad('log', 'a')).not.toContain('finished');
  expect(JSON.parse(await box.ad('review', 'a', '--json')).comments).toMatchObject([{ sent: true }]);
});

test('comments that Codex has only queued are unsent again once its conversation is cleared', async () => {
  const { box } = await withCodex();
  await box.ad('new', 'a', '-d', '-a', 'codex', '--no-skill', '-p', '@@run touch began; sleep 200');
  await expect.poll(() => existsSync(box.worktree('a', 'began')), { timeout: 60_000 }).toBe(true);
  await box.ad('comment', 'a', 'README.md:1', 'Mend this');
  await box.ad('review', 'a', '--send');
  await box.ad('stop', 'a', '--turn');
  await box.ad('send', 'a', '/clear');
  await box.ad('send', 'a', '@@say hello', '--wait');
  expect(JSON.parse(await box.ad('review', 'a', '--json')).comments).toMatchObject([{ sent: false }]);
});
