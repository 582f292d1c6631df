import { expect, test } from 'vitest';
import { withClaude } from './support/claude.ts';
import { withCodex } from './support/codex.ts';
import { withOpenCode } from './support/opencode.ts';

/** Starts a task under `[effort]`, and gives a way to play a turn and see the request that the model got. */
async function underEffort({ box, model }, agent, ...args) {
  box.settings('[effort]\ndefault = "low"\nplan = "high"\n');
  await box.ad('new', 'one', '-d', '--no-skill', '-a', agent, '--', ...args);
  return async () => {
    await box.ad('send', 'one', '--wait', '@@say hello');
    return model.requests.findLast(
      (request) => request.tools?.length || (request.input && !request.text?.format),
    );
  };
}

test('Claude Code gets the default effort at launch and at resume', async () => {
  const stage = await withClaude();
  const turn = await underEffort(stage, 'claude');
  expect((await turn()).output_config.effort).toBe('low');
  await stage.box.ad('restart', 'one');
  expect((await turn()).output_config.effort).toBe('low');
});

test('Claude Code gets the plan effort when it starts in plan mode', async () => {
  const turn = await underEffort(await withClaude(), 'claude', '--permission-mode', 'plan');
  expect((await turn()).output_config.effort).toBe('high');
});

test('Codex changes to the plan effort with its mode, and nothing is saved', async () => {
  const stage = await withCodex();
  const turn = await underEffort(stage, 'codex');
  expect((await turn()).reasoning.effort).toBe('low');
  await stage.box.ad('send', 'one', '/plan');
  expect(JSON.stringify(await turn())).toContain('"effort":"high"');
  expect(stage.box.read('../.codex/config.toml')).not.toContain('effort');
});

test("OpenCode's plan agent gets the plan effort", async () => {
  const turn = await underEffort(await withOpenCode(), 'opencode', '--agent', 'plan');
  expect((await turn()).thinking.budget_tokens).toBe(3333);
});
