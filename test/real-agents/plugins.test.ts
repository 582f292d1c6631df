import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/sandbox.ts';
import { withClaude } from './support/claude.ts';
import { reviewHooks, withCodex } from './support/codex.ts';
import { withPi } from './support/pi.ts';

const PLUGIN = 'agent-dashboard@agent-dashboard';
const FIX_SKILL = 'Follow the wrong value back';
const BAD_COMMIT = '@@run git commit -m stuff';

/** Installs from a copy of the marketplace, which the test may then take away. */
async function install(box, agent, verb) {
  const market = join(box.root, 'market');
  for (const path of ['.agents/plugins', '.claude-plugin', 'adapters'])
    cpSync(join(ROOT, path), join(market, path), { recursive: true });
  await box.must(agent, ['plugin', 'marketplace', 'add', market]);
  await box.must(agent, ['plugin', verb, PLUGIN]);
  return market;
}

/** Puts a recorder where hooks look for ad. With no watcher, their letters stay in the inbox. */
function recordHooks(box) {
  const state = join(box.root, 'recorded');
  const asked = box.write(join(state, 'asked'), '');
  box.write(
    join(state, 'bin/ad'),
    `#!/bin/sh\n[ "$1" != hook ] || { cat >/dev/null; echo asked >>${asked}; }\n`,
  );
  const letters = () =>
    (existsSync(join(state, 'inbox')) ? readdirSync(join(state, 'inbox')) : [])
      .filter((name) => name.endsWith('.event'))
      .map((name) => box.read(join(state, 'inbox', name)));
  const count = (event) => letters().filter((text) => text.includes(`"hook_event_name":"${event}"`)).length;
  return {
    env: { AGENT_DASHBOARD_DIR: state },
    letters,
    tally: () => [...['UserPromptSubmit', 'PreToolUse', 'Stop'].map(count), box.read(asked)],
  };
}
const ONCE_EACH = [1, 1, 1, 'asked\n'];

test('Claude Code validates and installs the plugin, which is harmless without ad and acts once with it', async () => {
  const { box, model } = await withClaude();
  for (const path of [ROOT, join(ROOT, 'adapters/claude-code')])
    expect(await box.must('claude', ['plugin', 'validate', path])).toMatch(/Validation passed$/);
  await install(box, 'claude', 'install');
  const ask = (prompt, flags, env) => box.must('claude', [...flags, '-p', '--', prompt], { env });

  rmSync(join(box.bin, 'ad'));
  rmSync(box.state, { recursive: true });
  expect(await ask('/agent-dashboard:fix the crash', [])).toBe('Done.');
  expect(model.heard()).toContain(FIX_SKILL);
  for (const file of readdirSync(join(ROOT, 'adapters/claude-code/agents')))
    expect(model.heard()).toContain(`agent-dashboard:${file.replace('.md', '')}: `);
  expect(existsSync(box.state)).toBe(false);

  // Claude Code runs a local marketplace's plugin in place, so the cached copy is injected by name.
  const cache = join(box.home, '.claude/plugins/cache/agent-dashboard/agent-dashboard');
  const hooks = recordHooks(box);
  await ask(BAD_COMMIT, ['--plugin-dir', join(cache, readdirSync(cache)[0])], hooks.env);
  expect(hooks.tally()).toEqual(ONCE_EACH);
});

test('Codex runs the plugin from its cache: harmless without ad, and once beside injected hooks', async () => {
  const { box, model } = await withCodex();
  rmSync(join(await install(box, 'codex', 'add'), 'adapters'), { recursive: true });
  box.link('ad', join(box.root, 'nowhere'));
  await reviewHooks(box);
  const bare = await box.run('codex', ['exec', '$agent-dashboard:fix @@run touch made']);
  expect(bare.exitCode).toBe(0);
  expect(bare.all).not.toMatch(/hook.*failed/i);
  expect(model.heard()).toContain(FIX_SKILL);
  expect(existsSync(box.state)).toBe(false);

  const alone = recordHooks(box);
  await box.must('codex', ['exec', BAD_COMMIT], { env: alone.env });
  expect(alone.tally()).toEqual(ONCE_EACH);
  expect(alone.letters()[0]).toContain(`pane=${box.env.TMUX_PANE}\n`);
  rmSync(alone.env.AGENT_DASHBOARD_DIR, { recursive: true });

  const both = recordHooks(box);
  const program = join(box.bin, 'codex');
  const wrapper = box.write(
    join(box.root, 'wrapped/codex'),
    `#!/bin/sh\nAGENT_DASHBOARD_DIR=${both.env.AGENT_DASHBOARD_DIR} exec ${program} "$@"\n`,
  );
  box.link('ad', join(ROOT, 'bin/ad.cjs'));
  box.settings(`[agents.codex]\ncommand = "${wrapper}"\n`);
  model.requests.length = 0;
  await box.ad('new', 'fix', 'one', '-d', '-a', 'codex', '-p', BAD_COMMIT);
  await expect.poll(both.tally).toEqual(ONCE_EACH);
  expect(JSON.stringify(model.requests.findLast(({ text }) => !text?.format)).split(FIX_SKILL)).toHaveLength(
    2,
  );
});

test('`ad send --skill` reaches the model of a Codex that has no plugin', async () => {
  const { box, model } = await withCodex();
  await box.ad('new', 'one', '-d', '--no-skill', '-a', 'codex', '-p', 'hello');
  await box.ad('wait', 'one', '--timeout', '60');
  await box.ad('send', 'one', '--wait', '--skill', 'pr');
  expect(model.heard()).toContain('Make it easy to review');
  expect(await box.row('one')).toMatchObject({ state: 'pr' });
});

test("a hook that Codex's server runs names no pane, task or process", async () => {
  const { box } = await withCodex();
  await install(box, 'codex', 'add');
  await reviewHooks(box);
  const hooks = recordHooks(box);
  const socket = join(box.root, 'server');
  const inPane = (command) =>
    box.tmux(
      'new-window',
      '-d',
      '-c',
      box.repo,
      `SCRIPTED_API_KEY=made-up AD_TASK=other AGENT_DASHBOARD_DIR=${hooks.env.AGENT_DASHBOARD_DIR} ${command}`,
    );
  await inPane(`codex app-server --listen unix://${socket}`);
  await expect.poll(() => existsSync(socket)).toBe(true);
  await inPane(`codex --remote unix://${socket} -- '${BAD_COMMIT}'`);
  await expect.poll(hooks.tally).toEqual(ONCE_EACH);
  for (const letter of hooks.letters()) expect(letter).toContain('pid=0\ntmux=\npane=\nlaunch=\ntask=\n');
});

test('in pi, /peek answers during a turn and leaves it running, installed and injected at once', async () => {
  const { box, model } = await withPi();
  cpSync(join(ROOT, 'adapters/pi'), join(box.home, '.pi/agent/extensions/agent-dashboard'), {
    recursive: true,
  });
  const prompt = '@@run touch began; until test -e go; do sleep 0.2; done';
  const { pane } = JSON.parse(await box.ad('new', 'one', '-d', '--json', '-a', 'pi', '-p', prompt));
  await expect.poll(() => existsSync(box.worktree('one', 'began'))).toBe(true);
  await box.tmux('send-keys', '-t', pane, '/peek ', 'Enter');
  await expect.poll(() => box.screen(pane)).toContain('Pending: bash touch began');
  expect(await box.row('one')).toMatchObject({ state: 'running' });
  box.write(box.worktree('one', 'go'), '');
  await box.ad('wait', 'one', '--timeout', '60');
  expect(model.heard()).not.toMatch(/\/peek|Pending: bash/);
});
