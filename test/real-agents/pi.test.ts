import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/sandbox.ts';
import { withPi } from './support/pi.ts';
import { scenarios } from './support/scenarios.ts';

scenarios({
  name: 'pi',
  setUp: () => withPi(),
  escape: ['Escape'],
  prompts: {
    say: (text) => `@@say ${text}`,
    run: (command) => `@@run ${command}`,
    // pi asks about nothing by itself, so it takes a gate to open a dialog.
    needsApproval: (command) => `@@run ${command} && git reset --hard`,
    hang: '@@hang',
    fail: '@@fail 400',
  },
});

test('pi asks for trust, asks once with two copies of the extension, and follows /new', async () => {
  const { box, model } = await withPi({ '.pi/settings.json': '{}' });
  cpSync(join(ROOT, 'adapters/pi'), join(box.home, '.pi/agent/extensions/ad'), { recursive: true });
  const row = () => box.row('one');
  const { pane, session_id } = JSON.parse(
    await box.ad('new', 'one', '-d', '--json', '-a', 'pi', '-p', '@@run git reset --hard'),
  );
  await expect.poll(row).toMatchObject({ state: 'permission', reason: 'trust this folder?' });
  await box.ad('approve', 'one');
  await expect.poll(row).toMatchObject({ state: 'permission', reason: 'bash: git reset --hard' });
  await box.ad('approve', 'one');
  await expect.poll(row).toMatchObject({ state: 'idle_prompt', reason: 'finished' });

  await box.tmux('send-keys', '-t', pane, '/new', 'Enter');
  await expect.poll(async () => (await row()).session_id).not.toBe(session_id);
  await box.ad('send', 'one', '--wait', '@@say afresh');
  expect(JSON.stringify(model.requests.at(-1).messages)).toMatch(/^(?!.*reset).*afresh/);
}, 120_000);
