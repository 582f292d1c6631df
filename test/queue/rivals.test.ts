import { expect, test } from 'vitest';
import { eventually, refusal, subjects, taskWith } from '../support/landing.ts';
import { attach } from '../support/terminal.ts';
import { committing, withWorker } from '../support/worker.ts';

test('rivals are compared, nothing chooses for the user, and one key lands the winner', async () => {
  const { box } = await withWorker('[test]\ncommand = "! grep -q job-1 answer"');
  expect((await box.tryAd('new', 'job', '--tries', '2', '--auto', '-p', 'true')).stderr).toContain(
    'does not choose',
  );
  await box.ad('new', 'job', '-d', '--tries', '3', '-p', committing('answer', '$AD_TASK'));
  await box.ad('wait', 'job-1', 'job-2', 'job-3');
  expect(JSON.parse(await box.ad('compare', 'job', '--json'))).toMatchObject(
    ['failed', 'passed', 'passed'].map((tests, at) => ({
      name: `job-${at + 1}`,
      agent: 'worker',
      tests,
      files: 1,
      added: 1,
      removed: 0,
      cost_usd: null,
      seconds: expect.any(Number),
    })),
  );
  expect((await box.rows('--git')).find(({ name }) => name === 'job-2')).toMatchObject({
    rivals: ['job-1', 'job-3'],
    conflicts: [],
  });
  expect((await box.tryAd('merge', '--ready')).stderr).toContain('ad compare job');
  expect((await box.tryAd('merge', 'job-2', 'job-3', '--auto')).stderr).toContain('only one can land');
  expect(await subjects(box, 'main')).toHaveLength(1);

  await box.ad('tmux');
  const terminal = await attach(box, { columns: 80, lines: 24 });
  await terminal.press('C-b', 'a');
  await expect.poll(terminal.screen).toContain('= compare rivals');
  await terminal.press('/', 'job-2');
  await expect.poll(terminal.screen).toContain('Esc done');
  // A key that came right after Esc would be read together with it.
  await terminal.press('Escape');
  await expect.poll(terminal.screen).toContain('= compare rivals');
  await terminal.press('=');
  await expect
    .poll(terminal.screen)
    .toMatch(/job-2 +ready[\s\S]*\[Rivals\][\s\S]*job-1 +worker +failed +1 \+1 -0[\s\S]*m merge/);
  await terminal.press('m');
  await expect.poll(terminal.screen).toContain('That removes job-1, job-3');
  await terminal.press('y');
  await eventually(() => box.rows()).toEqual([]);
  expect(await box.git('show', 'main:answer')).toBe('job-2');
  await box.ad('undo', 'job-3');
  expect(box.read(box.worktree('job-3', 'answer'))).toBe('job-3\n');
});

/** Two rivals, and the task `docs`, which waits for the one that is to lose. */
async function withFollower() {
  const { box } = await withWorker();
  await box.ad('new', 'job', '-d', '--tries', '2', '-p', committing('answer', '$AD_TASK'));
  await box.ad('new', 'docs', '--after', 'job', '-p', 'true');
  await box.ad('wait', 'job-1', 'job-2');
  const [loser] = (await box.row('docs')).after;
  const winner = loser === 'job-1' ? 'job-2' : 'job-1';
  return { box, loser, winner };
}

test('a task that follows rivals starts once any of them has landed, even one that is kept', async () => {
  const { box, winner } = await withFollower();
  await box.ad('merge', winner, '--keep');
  await eventually(() => box.row('docs')).toMatchObject({ stage: 'active' });
  expect(await box.ad('log', 'docs')).not.toContain('stuck');
});

test('a task that follows rivals needs nobody while one of them is left', async () => {
  const { box, loser, winner } = await withFollower();
  await box.ad('rm', loser, '--force');
  await eventually(() => box.row('docs')).toMatchObject({ reason: `after ${winner}` });
  await box.ad('merge', winner);
  await eventually(() => box.row('docs')).toMatchObject({ stage: 'active' });
  expect(await box.ad('log', 'docs')).not.toContain('stuck');
});

test('of two rivals only one lands, though the other could not be removed', async () => {
  const { box } = await withWorker('[test]\ncommand = "true"');
  await box.ad('new', 'job', '-d', '--tries', '2', '-p', committing('$AD_TASK').replace(/'(.*)'/, '"$1"'));
  await box.ad('wait', 'job-1', 'job-2');
  expect((await box.tryAd('merge', 'job-1', 'job-2')).stderr).toContain('only one can land');
  await box.ad('new', 'next', '--after', 'job-2', '-p', 'true');
  await box.git('worktree', 'lock', box.worktree('job-2'));
  expect((await box.tryAd('merge', 'job-1')).stderr).toContain('Its rival job-2 is kept');
  await box.git('worktree', 'unlock', box.worktree('job-2'));
  await eventually(() => box.row('next')).toMatchObject({ stage: 'active' });
  expect(await box.rows('--git')).toContainEqual(
    expect.objectContaining({ not_ready_because: 'its rival job-1 has landed' }),
  );
  expect(await box.ad('ls')).toContain('lost to job-1');
  box.write(box.worktree('job-2', 'draft'), '');
  expect(await refusal(box, 'job-2', { message: 'feat: more' })).toContain('that one has landed');
  await box.must('rm', [box.worktree('job-2', 'draft')]);
  await box.ad('rm', '--force', 'job-2');
  await box.ad('undo', 'job-2');
  await box.ad('merge', 'job-2');
});

test('a child does not land in the turn of its parent, and a rewind that takes it back says so to all', async () => {
  const { box, hold, release } = await withWorker('[test]\ncommand = "true"');
  hold('parent');
  await box.ad('new', 'parent', '-d', '-p', committing('parent'));
  await box.ad('new', 'child', '-d', '--base', 'parent', '--tries', '2', '-p', committing('child'));
  await box.ad('wait', 'child-1', 'child-2');
  await box.ad('new', 'last', '--after', 'child-2', '-p', 'true');
  expect((await box.tryAd('merge', 'child-1')).stderr).toContain('The agent of parent is busy');
  await release('parent');
  await box.ad('wait', 'parent');
  await box.ad('merge', 'child-1');
  await eventually(() => box.row('last')).toMatchObject({ after: ['parent'] });
  expect((await box.tryAd('rewind', 'parent', '--to', '0')).stderr).toContain('had landed on it: child');
  expect(await box.row('last')).toMatchObject({ reason: expect.stringContaining('taken back by a rewind') });
  await box.ad('rewind', 'parent', '--undo');
  await box.ad('merge', 'parent');
  await eventually(() => box.row('last')).toMatchObject({ stage: 'active' });
  expect(JSON.parse(await box.ad('undo', '--list', '--json'))).toContainEqual(
    expect.objectContaining({ name: 'child-1', landed: true }),
  );
});

test('what has landed on a rival that then loses has not landed', async () => {
  const { box } = await withWorker('[test]\ncommand = "true"');
  await box.ad('new', 'job', '-d', '--tries', '2', '-p', committing('answer', '$AD_TASK'));
  await box.ad('wait', 'job-1', 'job-2');
  await taskWith(box, 'child', { child: 'x' }, { base: 'job-2' });
  await box.ad('new', 'last', '--after', 'child', '-p', 'true');
  await box.ad('merge', 'child');
  await eventually(() => box.row('last')).toMatchObject({ after: ['job-2'] });
  expect((await box.tryAd('merge', 'job-1')).stderr).toContain('work that had landed on it, of: child');
  await eventually(() => box.row('last')).toMatchObject({
    reason: 'job-2, which it waits for, was removed without landing',
  });
});
