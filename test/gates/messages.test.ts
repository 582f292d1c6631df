import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseSettings } from '../../src/config/parse.ts';
import { emptySandbox } from '../support/setup.ts';
import { ACCEPTED, commit, refusedBy } from './gits.ts';

const SCISSORS = '# ------------------------ >8 ------------------------';

async function onBranch(settings = '') {
  const box = emptySandbox();
  await box.initRepo();
  await box.git('switch', '-qc', 'side');
  box.settings(settings);
  await box.ad('init');
  return box;
}

test.each([
  ['CRLF', 'feat: a\r\n\r\nbody\r\n', 'commit -F', true],
  ['blank lines first', '\n\nfeat: a\n', 'commit -F', true],
  ['a comment that the editor strips', '# note\nfeat: a\n', 'commit -e -F', true],
  ['a comment that stays', '# note\nfeat: a\n', 'commit -F', false],
  ['--cleanup=strip', '# note\nfeat: a\n', 'commit --cleanup=strip -F', true],
  ['--cleanup whitespace', '# note\nfeat: a\n', 'commit --cleanup whitespace -e -F', false],
  ['commit.cleanup', '# note\nfeat: a\n', '-c commit.cleanup=strip commit -F', true],
  ['another comment character', '; note\nfeat: a\n', '-c core.commentChar=; commit -e -F', true],
  ['# under another character', '# note\nfeat: a\n', '-c core.commentChar=; commit -e -F', false],
  ['the diff of commit -v', 'feat: a\n', 'commit -v -e -F', true],
  ['scissors', `feat: a\n${SCISSORS}\nrest\n`, 'commit -v -F', true],
])('%s is judged as git stores it', async (_, text, line, passes) => {
  const box = await onBranch();
  const file = box.write(join(box.root, 'message'), text);
  box.write('README.md', 'long '.repeat(40));
  const result = await box.run('git', [...line.split(' '), file, '-a'], { env: { GIT_EDITOR: 'true' } });
  expect(result).toMatchObject(passes ? { exitCode: 0, stderr: '' } : refusedBy('commit-lint'));
  if (passes) expect(await box.git('log', '-1', '--format=%s')).toBe('feat: a');
});

test("git's own messages pass", async () => {
  const box = await onBranch();
  await box.commit(box.repo, { file: 'x' }, 'feat: a');
  for (const line of [
    'revert --no-commit HEAD',
    'commit --no-edit',
    'commit --allow-empty --fixup HEAD',
    'commit --allow-empty --no-edit --squash HEAD',
    'switch -c other main',
    'merge --no-ff side',
  ])
    expect(await box.run('git', line.split(' ')), line).toMatchObject(ACCEPTED);
});

test('a project overrides single rules', async () => {
  const box = await onBranch(
    '[gates.commit_rules]\ntype-enum = [2, "always", ["wip"]]\nsubject-full-stop = [0]',
  );
  expect(await commit(box, box.repo, 'wip: a.')).toMatchObject({ exitCode: 0, stderr: '' });
  expect((await commit(box, box.repo, 'feat: a')).stderr).toContain('Types: wip.');
});

test.each([
  'type-enum = [2, "always", "feat, fix"]',
  'header-max-length = 72',
  'scope-empty = [3, "never"]',
  'scope-case = [2, "always", "tall"]',
])('%s is refused by its name and line', (line) => {
  expect(() => parseSettings(`[gates.commit_rules]\n${line}`, 'file', () => {})).toThrow(
    `line 2: gates.commit_rules.${line.split(' ')[0]} must be`,
  );
});

test('a misspelt rule is named with the nearest one', () => {
  const warnings = [];
  parseSettings('[gates.commit_rules]\ntype-enums = [0]', 'file', (text) => warnings.push(text));
  expect(warnings).toEqual([expect.stringContaining('nearest one is gates.commit_rules.type-enum.')]);
});
