import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { choose } from '../../src/app/talk.ts';
import { contextIn } from '../support/context.ts';
import { skipWithoutSshd } from '../support/hosts.ts';
import { eventually, subjects } from '../support/landing.ts';
import { openTerminal } from '../support/terminal.ts';
import { say } from './support/anthropic-model.ts';
import { withClaude } from './support/claude.ts';
import { withCodex } from './support/codex.ts';
import { hostWithAgents } from './support/hosts.ts';

async function addHost(box) {
  skipWithoutSshd();
  const host = await hostWithAgents(box, 'far');
  onTestFinished(() => host.dispose(), 60_000);
  await box.ad('host', 'add', 'far');
  return host;
}

/** It may ask whether to trust the mirror, which is new to it. */
async function pastTrust(box, name, isThere) {
  await eventually(async () => {
    const row = await box.row(name);
    const option = { ref: name, dialog: row.dialog, option: 1, label: 'Trust and continue' };
    if (row.reason === 'trust this folder?')
      await (row.agent === 'codex' ? choose(contextIn(box), option) : box.ad('approve', name));
    return isThere(row);
  }).toBe(true);
}

test('Claude Code on a host is approved from the picker, works through a cut, moves here with its conversation, and lands', async () => {
  const recall = (_, request) => [
    [say(JSON.stringify(request.messages).includes('while-cut') ? 'I remember' : 'No idea')],
  ];
  const { box } = await withClaude(
    { '.ad.toml': '[test]\ncommand = "test -e while-cut"\n' },
    { scripts: { recall } },
  );
  await box.ad('trust');
  const host = await addHost(box);
  const work =
    'until test -e ~/go; do sleep 0.2; done; touch while-cut && git add -A && git commit -qm "feat: far"';
  await box.ad('new', 'login', '--host', 'far', '-d', '--no-skill', '-p', `@@run ${work}`);
  await pastTrust(box, 'login', ({ state, reason }) => state === 'permission' && reason.startsWith('Bash'));

  const picker = await openTerminal(box, ['ad', 'pick']);
  await eventually(picker.screen).toMatch(/login@far[\s\S]*touch while-cut[\s\S]*a approve/);
  await eventually(async () => {
    // Any sooner, it would count as a key that is held down.
    await sleep(1500);
    await picker.press('a');
    await sleep(1500);
    return (await box.row('login')).state;
  }).toBe('running');

  await host.down();
  await eventually(picker.screen).toMatch(/login@far\s+offline/);
  host.write(join(host.home, 'go'), '');
  await eventually(() => existsSync(host.worktree('login', 'while-cut'))).toBe(true);
  await host.up();
  await eventually(() => box.row('login')).toMatchObject({
    state: 'idle_prompt',
    reason: 'finished',
    offline_since: null,
  });
  expect(await box.ad('log', 'login')).toMatch(/turn/);
  await eventually(() => box.ad('cost')).toContain('login');

  expect(await box.ad('move', 'login', 'local')).toBe('login is on this machine, with its conversation.');
  await box.ad('wait', 'login');
  await box.ad('send', 'login', '--wait', '@@recall');
  expect(await box.ad('peek', 'login', '--conversation')).toContain('I remember');
  await box.ad('merge', 'login');
  expect(await subjects(box, 'main')).toEqual(['feat: far', 'chore: start']);
}, 300_000);

test('Codex takes its conversation to a host, and back', async () => {
  const { box } = await withCodex();
  await addHost(box);
  await box.ad('new', 'trip', '-a', 'codex', '-d', '--no-skill', '-p', '@@say first-words');
  await box.ad('wait', 'trip');
  for (const machine of ['far', 'local']) {
    expect(await box.ad('move', 'trip', machine)).toContain('with its conversation');
    // Codex may draw its prompt for a moment before it asks.
    if (machine === 'far')
      await eventually(() => box.row('trip')).toMatchObject({ reason: 'trust this folder?' });
    await pastTrust(box, 'trip', ({ state }) => state === 'idle_prompt');
    await box.ad('send', 'trip', '--wait', `@@say on-${machine}`);
  }
  expect(await box.ad('peek', 'trip', '--conversation')).toMatch(/first-words[\s\S]*on-far[\s\S]*on-local/);
}, 300_000);
