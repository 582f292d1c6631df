import { expect } from 'vitest';
import { merge } from '../../src/app/merge.ts';
import { describeError } from '../../src/errors.ts';
import { contextIn, newTask } from './context.ts';
import { shellTask, workplace } from './setup.ts';

/** A trusted project whose tests are `command`, with the task `a`. */
export async function testedProject(command, files = {}, more = '') {
  const box = await workplace({ '.ad.toml': `[test]\ncommand = '''${command}'''\n${more}`, ...files });
  await box.ad('trust');
  return { box, a: await shellTask(box, 'a', '--no-setup') };
}

/** Merges in this process, and returns what was said meanwhile. */
export async function land(box, ref, options = {}) {
  const context = contextIn(box);
  await merge(context, { ref, ...options });
  return context.said.join('\n');
}

/** Tries a merge that must fail and move no branch, and returns all that it says of why. */
export async function refusal(box, ref, options) {
  const before = await box.git('for-each-ref', 'refs/heads');
  const said = await land(box, ref, options).then(() => 'It landed.', describeError);
  expect(await box.git('for-each-ref', 'refs/heads'), said).toBe(before);
  return said;
}

export const sh = (box, cwd, script) =>
  box.must('sh', ['-ec', script], { cwd, env: { AD_LANDING: '1', GIT_EDITOR: ':' } });

export const subjects = (box, ...range) =>
  box.git('log', '--format=%s', ...range).then((log) => log.split('\n'));

/** For what the watcher does in the background, which takes several processes in a row. */
export const eventually = (look) => expect.poll(look, { timeout: 120_000, interval: 250 });

/** A task with a shell, made in this process, with one commit of these files. */
export async function taskWith(box, name, files, options = {}) {
  const { directory } = await newTask(contextIn(box), {
    words: [name],
    agent: 'shell',
    setup: false,
    ...options,
  });
  if (files) await box.commit(directory, files, `feat: ${name}`);
  return directory;
}

/** The parent has two commits on one file, and the child a third, so that a plain rebase would conflict after a squash. */
export async function stack() {
  const box = await workplace();
  const parent = await taskWith(box, 'parent', { file: 'one\n' });
  await box.commit(parent, { file: 'two\n' }, 'fix: parent');
  return { box, parent, child: await taskWith(box, 'child', { file: 'three\n' }, { base: 'parent' }) };
}
