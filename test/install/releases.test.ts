import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commit, refusedBy } from '../gates/gits.ts';
import { emptySandbox } from '../support/setup.ts';
import { costs } from '../support/usage.ts';
import { INTERFACES, observeInterface } from './support/interface.ts';
import { RELEASES, restoreSnapshot } from './support/snapshot.ts';

describe.each(readdirSync(RELEASES))('what a release stored: %s', (name) => {
  async function upgraded() {
    const box = emptySandbox();
    await restoreSnapshot(box, JSON.parse(readFileSync(join(RELEASES, name), 'utf8')));
    return box;
  }

  test('its task, session, waiting event and cost are read without a warning', async () => {
    const box = await upgraded();
    const { stdout, stderr } = await box.tryAd('ls', '--json', '--git');
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toMatchObject([
      {
        name: 'login',
        branch: 'feat/login',
        directory: box.worktree('login'),
        agent: 'claude',
        title: 'Add a login form',
        state: 'error',
        reason: expect.stringContaining('3'),
        ahead: 1,
        dirty: false,
      },
    ]);
    expect(await costs(box)).toMatchObject([{ name: 'login', cost_usd: 0.018 }]);
  });

  test('its removed task comes back whole', async () => {
    const box = await upgraded();
    await box.enterTmux();
    await box.ad('undo', 'search');
    const show = (object) => box.git('-C', box.worktree('search'), 'show', object);
    expect([await show('HEAD:search.js'), await show(':search.js')]).toEqual(['committed', 'staged']);
    const read = (path) => box.read(box.worktree('search', path));
    expect(['search.js', 'notes/todo.txt', '.env'].map(read)).toEqual([
      'unstaged\n',
      'untracked\n',
      'MODE=search\n',
    ]);
    expect(await box.row('search')).toMatchObject({ kind: 'spike', branch: 'spike/search' });
  });

  test('its git hooks reach this version, and its task lands by its settings and trust', async () => {
    const box = await upgraded();
    expect(await commit(box, box.repo, 'feat: on main')).toMatchObject(refusedBy('main-commit'));
    expect(await commit(box, box.worktree('login'), 'stuff')).toMatchObject(refusedBy('commit-lint'));
    expect(await commit(box, box.worktree('login'), 'fix: more')).toMatchObject({
      exitCode: 0,
      stderr: 'my own hook ran',
    });
    await box.ad('merge', 'login');
    expect(box.read('login.js')).toBe('login()\n');
    expect(await box.git('rev-list', '--merges', '--count', 'main')).toBe('1');
  });
});

test('every command, flag, JSON field and exit code of each release is still there', async () => {
  const today = await observeInterface(emptySandbox());
  const released = readdirSync(INTERFACES).flatMap((name) =>
    JSON.parse(readFileSync(join(INTERFACES, name), 'utf8')),
  );
  expect(released).toContain('ls --json [].state: string');
  expect(released.filter((fact) => !today.includes(fact))).toEqual([]);
});
