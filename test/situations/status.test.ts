import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellTask, workplace } from '../support/setup.ts';
import { agentTask, show } from '../support/stand-in.ts';

const QUESTION = { tool_name: 'AskUserQuestion', tool_input: { questions: [{ question: 'Which colour?' }] } };
const bash = (command) => ({ tool_name: 'Bash', tool_input: { command } });

/** The states that the user is notified of, as `task state`. */
function notifications(box) {
  const log = box.write(join(box.home, 'notified'), '');
  box.settings(`[notifications]\ncommand = 'echo "$AD_TASK $AD_STATE" >>~/notified'`);
  return () => box.read(log).split('\n').filter(Boolean);
}

test('a question and a finished turn show apart, and work after the answer clears the alert', async () => {
  const box = await workplace();
  const [asking, finished] = [await agentTask(box, 'asking'), await agentTask(box, 'finished')];
  for (const agent of [asking, finished]) await agent.fire('UserPromptSubmit');
  await finished.fire('Stop');
  await asking.fire('PermissionRequest', QUESTION);
  expect(await box.ad('ls')).toMatch(
    /QUESTION[\s\S]*asking .*\d+s .*Which colour\?[\s\S]*REVIEW[\s\S]*finished .*\d+s/,
  );

  await asking.fire('PostToolUse', QUESTION);
  await asking.fire('PreToolUse', bash('ls'));
  expect(await box.row('asking')).toMatchObject({ state: 'running' });
  expect(await box.ad('status')).not.toContain('asking');
});

test('neither a permission granted at once nor a turn that leaves a shell running notifies before the end', async () => {
  const box = await workplace();
  const notified = notifications(box);
  const [busy, other] = [await agentTask(box, 'busy'), await agentTask(box, 'other')];
  await busy.fire('UserPromptSubmit');
  await busy.askFor('make');
  await busy.fire('PostToolUse', bash('make'));
  await busy.fire('Stop', { background_tasks: [{ id: 'make', type: 'shell' }] });
  // This wait began later, so its notification would have come second.
  await other.askFor('ls');
  await expect.poll(notified).toEqual(['other permission']);
  expect(await box.row('busy')).toMatchObject({ state: 'running' });

  await busy.fire('UserPromptSubmit', { prompt: '<task-notification>' });
  await busy.fire('Stop', { background_tasks: [] });
  await expect.poll(notified).toEqual(['other permission', 'busy idle_prompt']);
});

test('with no closing event the pane decides, and a state can be set by hand', async () => {
  const box = await workplace();
  const [slow, cut] = [await agentTask(box, 'slow'), await agentTask(box, 'cut')];
  for (const agent of [slow, cut]) {
    await agent.fire('UserPromptSubmit');
    await agent.askFor('make');
  }
  await show(box, slow, 'running-tool');
  await show(box, cut, 'after-interrupt');
  await expect
    .poll(() => box.rows())
    .toMatchObject([
      { name: 'slow', state: 'running' },
      { name: 'cut', state: 'idle_prompt' },
    ]);
  await box.must('ad', ['report', 'idle_prompt'], { env: { TMUX_PANE: slow.pane } });
  expect(await box.row('slow')).toMatchObject({ state: 'idle_prompt' });
});

test('a script started at a prompt shows as running', async () => {
  const box = await workplace({ 'build.sh': '#!/bin/sh\ntouch started\nsleep 600\n' });
  await shellTask(box, 'one');
  await box.ad('send', 'one', './build.sh');
  await expect.poll(() => existsSync(box.worktree('one', 'started'))).toBe(true);
  await expect.poll(() => box.row('one')).toMatchObject({ state: 'running', reason: 'build.sh' });
  await box.ad('stop', 'one', '--turn');
  await expect.poll(() => box.row('one')).toMatchObject({ state: 'idle_prompt' });
});
