import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { signal } from '../../src/host/processes.ts';
import { gatherEvidence } from '../../src/sessions/evidence/gather.ts';
import { loadServers } from '../../src/sessions/panes.ts';
import { eventually } from '../support/landing.ts';
import { withWorker } from '../support/worker.ts';

test('a turn that ends during a look is dated after what it wrote', async () => {
  const { box, hold, release } = await withWorker();
  hold('one');
  await box.ad('new', 'one', '-d', '-p', 'touch written');
  const { session_id, pane } = await box.row('one');
  await eventually(() => box.record(session_id)).toMatchObject({ state: 'running' });
  const [session, began] = [box.record(session_id), Date.now()];
  await release('one');
  await eventually(() => box.screen(pane)).toContain('agent: ready');

  const seen = await gatherEvidence([session], await loadServers([box.socket]), began);
  const end = seen.find(({ event }) => event.state === 'idle_prompt');
  expect(end.at).toBeGreaterThanOrEqual(Math.floor(statSync(box.worktree('one', 'written')).ctimeMs));
});

test('a message that is sent before the watcher has seen a turn end begins a turn of its own', async () => {
  const { box, hold, release } = await withWorker();
  hold('one');
  await box.ad('new', 'one', '-d', '-p', 'true');
  const { session_id, pane } = await box.row('one');
  await eventually(() => box.record(session_id)).toMatchObject({ state: 'running', reason: null });
  const watcher = box.watcherPid;
  signal(watcher, 'SIGSTOP');
  try {
    await release('one');
    await eventually(() => box.screen(pane)).toContain('agent: ready');
    hold('one');
    await box.ad('send', 'one', 'true');
  } finally {
    signal(watcher, 'SIGCONT');
  }
  await eventually(() => box.record(session_id)).toMatchObject({ state: 'running', turns: 1 });
});
