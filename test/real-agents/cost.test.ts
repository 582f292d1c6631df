import { expect, test } from 'vitest';
import { costs } from '../support/usage.ts';
import { withClaude } from './support/claude.ts';

test("a task with Claude Code's default model costs what Claude Code says, also after a resume", async () => {
  const { box } = await withClaude();
  await box.ad('new', 'login', '-d', '-a', 'claude', '-p', '@@say Hello');
  await box.ad('wait', 'login');
  const { conversation } = box.record((await box.row('login')).session_id);
  const itsOwn = () =>
    Number([...box.read(conversation).matchAll(/"totalCostUSD":([\d.]+)/g)].at(-1)?.[1] ?? 0);
  const agrees = async (floor) => {
    await expect.poll(itsOwn).toBeGreaterThan(floor);
    expect(await costs(box)).toMatchObject([{ cost_usd: expect.closeTo(itsOwn(), 8), unpriced_models: [] }]);
    return itsOwn();
  };
  await box.ad('stop', 'login');
  const first = await agrees(0);

  await box.ad('resume', 'login');
  await box.ad('send', 'login', '--wait', '@@say Again');
  await box.ad('rm', 'login', '--force');
  await agrees(first);
});
