import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';
import { costs, reply } from '../support/usage.ts';

test('a budget notifies after the turn that passes it, and only once', async () => {
  const box = await workplace();
  // A zone where it is about noon, so that the day cannot end within the test.
  box.env.TZ = `Etc/GMT${new Date().getUTCHours() < 12 ? '-' : '+'}${Math.abs(new Date().getUTCHours() - 12)}`;
  const log = box.write(join(box.root, 'told'), '');
  const told = () => box.read(log).split('\n').filter(Boolean);
  const command = `test "$AD_STATE" != budget || echo "$1: $2" >>${log}`;
  box.settings(`[notifications]\ncommand = '${command}'\n[budget]\nsession_usd = 100\nday_usd = 0.05`);
  box.write('.ad.toml', '[budget]\nsession_usd = 0.03');
  const login = await agentTask(box, 'login');
  const turn = async (...ids) => {
    const rows = ids.map((id) => reply(id, { at: new Date().toISOString() }));
    await login.fire('Stop', { transcript_path: box.write(join(box.root, 'login.jsonl'), rows.join('')) });
  };
  const session = 'login has passed its budget: $0.04 spent of $0.03';
  await turn('a', 'b');
  await expect.poll(told).toEqual([session]);
  await turn('a', 'b', 'c', 'd', 'e');
  await expect.poll(told).toEqual([session, "Today's budget is passed: $0.09 spent of $0.05"]);
});

test('a price that is added later makes earlier turns count', async () => {
  const box = await workplace();
  const log = box.write(join(box.root, 'told'), '');
  const settings = `[notifications]\ncommand = 'test "$AD_STATE" != budget || echo "$2" >>${log}'\n[budget]\nsession_usd = 1`;
  box.settings(settings);
  const login = await agentTask(box, 'login');
  const transcript_path = box.write(join(box.root, 'login.jsonl'), reply('a', { model: 'homemade' }));
  await login.fire('Stop', { transcript_path });
  await expect.poll(() => costs(box)).toMatchObject([{ cost_usd: null }]);

  box.settings(`${settings}\n[prices.homemade]\ninput = 500\noutput = 1000`);
  await login.fire('Stop', { transcript_path });
  await expect.poll(() => box.read(log)).toBe('$1.50 spent of $1.00\n');
});
