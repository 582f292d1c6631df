import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { emptySandbox } from '../support/setup.ts';

const NEW_TOOLS = process.env.AD_TEST_NEW_GIT;

/** A program from the folder that holds a git with config hooks, and pre-commit. */
export function newTool(name, { skip }) {
  if (NEW_TOOLS) return join(NEW_TOOLS, name);
  const reason = 'AD_TEST_NEW_GIT does not name a folder with git 2.54 or later and pre-commit';
  if (process.env.AD_TEST_NO_SKIPS) throw new Error(reason);
  return skip(reason);
}

/** Defines tests once for each git. They are given a way to make a sandbox with a repository. */
export function onBothGits(define) {
  describe.each(['the system git', 'a git with config hooks'])('%s', (which) => {
    define(async (context, files = {}) => {
      const git = which === 'the system git' ? undefined : newTool('git', context);
      const box = emptySandbox();
      if (git) box.link('git', git);
      await box.initRepo(files);
      return box;
    });
  });
}

export const commit = (box, cwd, message, options) =>
  box.run('git', ['commit', '--allow-empty', '-m', message], { cwd, ...options });

export const refusedBy = (gate) => ({ failed: true, stderr: expect.stringContaining(`(${gate})`) });
export const ACCEPTED = { exitCode: 0 };

/** Makes a branch off main with one commit, and goes back to main. */
export async function branchWith(box, name, files) {
  await box.git('switch', '-qc', name, 'main');
  await box.commit(box.repo, files, `feat: ${name}`);
  await box.git('switch', '-q', 'main');
}

/** Gives the repository a remote, and returns a way to push someone else's commit to it. */
export async function addRemote(box) {
  const [remote, other] = [join(box.root, 'remote.git'), join(box.root, 'other')];
  await box.git('clone', '-q', '--bare', box.repo, remote);
  await box.git('clone', '-q', remote, other);
  await box.git('remote', 'add', 'origin', remote);
  await box.git('push', '-qu', 'origin', 'main');
  return async (files) => {
    await box.git('-C', other, 'pull', '-q');
    await box.commit(other, files, 'feat: theirs');
    await box.git('-C', other, 'push', '-q');
  };
}
