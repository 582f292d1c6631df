import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellTask, workplace } from '../../support/setup.ts';
import { fireHook } from '../../support/stand-in.ts';

async function project(files) {
  const box = await workplace(files);
  const task = await shellTask(box, 'login');
  const fire = async (hook_event_name, fields, env) => {
    const { stdout, exitCode } = await fireHook(
      box,
      { session_id: 's', cwd: task, hook_event_name, ...fields },
      env,
    );
    expect(exitCode).toBe(0);
    return stdout && JSON.parse(stdout);
  };
  const ask = (command, cwd = task, env = {}) =>
    fire('PreToolUse', { cwd, tool_name: 'Bash', tool_input: { command } }, env);
  return { box, task, fire, ask };
}

const ruled = (permissionDecision, text) => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision,
    permissionDecisionReason: expect.stringContaining(text),
  },
});

test('gates act in a task and for agents that ad started, and say nothing elsewhere or when they pass', async () => {
  const { box, ask } = await project();
  expect(await ask('git commit -m stuff')).toEqual(ruled('deny', 'feat: add login'));
  expect(await ask('git reset --hard')).toEqual(ruled('ask', 'git stash'));
  expect(await ask('git commit -m "feat: a"')).toBe('');
  expect(await ask('git commit -m stuff; git reset --hard', box.repo)).toBe('');
  expect(await ask('git commit -m "feat: a"', box.repo, { AD_LAUNCH: 'x' })).toEqual(
    ruled('deny', 'main-commit'),
  );
});

test.each([
  ['main_commit', 'git checkout main && git commit -m "feat: a"'],
  ['commit_lint', 'git commit -m stuff'],
  ['test', 'gh pr merge'],
  ['no_verify', 'git push --no-verify'],
  ['destructive', 'git clean -f'],
  ['pr_skill', 'gh pr create'],
  ['codex_write', 'node codex-companion.mjs task go'],
])('gates.%s switches its gate off', async (key, command) => {
  const { box, ask } = await project({ '.ad.toml': '[test]\ncommand = "true"\n' });
  expect(JSON.stringify(await ask(command))).toContain(`ad (${key.replace('_', '-')})`);
  box.settings(`[gates]\n${key} = false`);
  expect(await ask(command)).toBe('');
});

test('a merge needs a recorded pass, and the hook never runs the tests itself', async () => {
  const { box, task, ask } = await project({ '.ad.toml': '[test]\ncommand = "echo run >>~/runs"\n' });
  await box.ad('trust');
  await box.commit(task, { a: '' }, 'feat: a');
  const merge = () => ask('git merge feat/login', box.repo, { AD_LAUNCH: 'x' });
  expect(await merge()).toEqual(ruled('deny', 'ad test'));
  await box.ad('test', 'login');
  expect([await merge(), await ask('gh pr merge')]).toEqual(['', '']);
  await box.commit(box.repo, { b: '' }, 'feat: b');
  expect(await merge()).toEqual(ruled('deny', 'ad test'));
  expect(box.read(join(box.home, 'runs'))).toBe('run\n');
});

test('gh pr create passes only inside the pr skill, and an existing pull request is named', async () => {
  const { box, fire, ask } = await project();
  await fire('UserPromptSubmit', { prompt_id: '1', prompt: '/agent-dashboard:pr' });
  expect(await ask('gh pr create --fill')).toBe('');
  await fire('UserPromptSubmit', { prompt_id: '2', prompt: 'now something else' });
  box.write(join(box.bin, 'gh'), '#!/bin/sh\necho https://example.com/pull/1');
  expect(await ask('gh pr create --fill')).toEqual(ruled('deny', 'already: https://example.com/pull/1'));
});

test('faults are told to the user, and switch no gate off', async () => {
  const { box, ask } = await project();
  expect(await ask('git commit -m "feat: a')).toEqual({
    systemMessage: expect.stringContaining('could not read'),
  });
  expect(await ask(`echo ${'x'.repeat(2 ** 20)}`)).toEqual(ruled('deny', '1 MiB'));
  box.write('.ad.toml', '[gates\n');
  expect(await ask('git reset --hard')).toEqual({
    ...ruled('ask', 'hard reset'),
    systemMessage: expect.stringContaining('line 1'),
  });
});

test("a commit puts back the git hooks that an agent's earlier command displaced", async () => {
  const { box, task, ask } = await project();
  // The watcher would put them back too.
  await expect.poll(() => box.watcherPid).toBeGreaterThan(0);
  process.kill(box.watcherPid, 'SIGSTOP');
  await box.git('config', 'core.hooksPath', '.githooks');
  await ask('git commit -m "$(./message)"');
  expect((await box.run('git', ['commit', '--allow-empty', '-m', 'stuff'], { cwd: task })).stderr).toContain(
    'commit-lint',
  );
});
