import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { judgeCommand } from '../../../src/gates/commands/judge.ts';
import type { Verdict } from '../../../src/gates/verdict.ts';
import { onBehalfOf } from '../../../src/host/caller.ts';
import { contextIn } from '../../support/context.ts';
import { Sandbox } from '../../support/sandbox.ts';

const box = new Sandbox();
let seconds = 1_700_000_000;

/** Each call comes a minute after the last, as the reflogs see it. */
function gitIn(name: string, ...args: string[]): Promise<string> {
  seconds += 60;
  return box.must('git', args, {
    cwd: join(box.home, name),
    env: { GIT_COMMITTER_DATE: `${seconds} +0000` },
  });
}

async function stashIn(name: string): Promise<void> {
  box.write(join(box.home, name, 'README.md'), `${name} at ${seconds}\n`);
  await gitIn(name, 'stash');
}

function judgeIn(name: string, command: string): Promise<Verdict[]> {
  const request = {
    command,
    directory: join(box.home, name),
    pullRequest: async () => ({ skillActive: false, url: undefined }),
  };
  const context = contextIn(box, { env: { ...box.env, AD_LAUNCH: 'launch' } });
  return onBehalfOf(context, async () => (await judgeCommand(request)).verdicts);
}

// From the top: b's, a's, the user's, one of c on no branch, and one of c on a branch that it has left.
beforeAll(async () => {
  await box.initRepo();
  for (const name of ['a', 'b', 'c', 'clean'])
    await gitIn('app', 'worktree', 'add', '-qb', name, `../${name}`);
  await stashIn('c');
  await gitIn('c', 'switch', '-q', '--detach');
  await stashIn('c');
  await gitIn('c', 'switch', '-qc', 'later');
  for (const name of ['app', 'a', 'b']) await stashIn(name);
  box.write(join(box.home, 'a/README.md'), 'more\n');
});
afterAll(() => box.dispose());

test.each([
  ['a', 'git stash pop', "git stash pop 'stash@{1}'"],
  ['a', 'git stash apply --index stash@{2}', "git stash apply 'stash@{1}'"],
  ['a', 'git stash branch new', "git stash branch new 'stash@{1}'"],
  ['a', 'git stash apply 3', 'stash@{1}'],
  ['a', 'git stash apply stash^0', 'stash@{1}'],
  ['a', 'git stash pop "$(git stash list | head -1 | cut -d: -f1)"', 'stash@{1}'],
  ['a', 'git stash && git stash pop && git stash pop', 'stash@{1}'],
  ['a', 'git stash && git stash pop stash@{1}', 'stash@{0}'],
  ['b', 'git stash pop; git stash pop', 'stashed nothing'],
  ['clean', 'git switch c && git stash pop stash@{4}', 'stashed nothing'],
  ['clean', 'git status && git stash && git pull && git stash pop', 'stashed nothing'],
])('in %s, %s asks', async (name, command, hint) => {
  expect(await judgeIn(name, command)).toMatchObject([
    { gate: 'destructive', decision: 'ask', hint: expect.stringContaining(hint) },
  ]);
});

test.each([
  ['b', 'git stash pop'],
  ['a', "git stash pop 'stash@{1}'"],
  ['a', 'git stash branch new 1'],
  ['a', 'git stash -u && git switch -c new && git stash pop'],
  ['a', 'git stash push -m mine README.md; npm test; git stash apply; git stash pop stash@{2}'],
  ['a', 'git stash list && git stash show -p'],
  ['c', 'git stash pop stash@{3} && git stash pop stash@{3}'],
  ['clean', 'npm run format && git stash && git stash pop'],
])('in %s, %s passes', async (name, command) => {
  expect(await judgeIn(name, command)).toEqual([]);
});
