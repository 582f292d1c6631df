import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { init } from '../../src/app/trust.ts';
import { loadProject } from '../../src/config/load.ts';
import { readModule } from '../../src/gates/conventions/data.ts';
import { requireCheckout } from '../../src/git/repository.ts';
import { onBehalfOf } from '../../src/host/caller.ts';
import { lintMessages } from '../../src/tasks/checks.ts';
import type { Task } from '../../src/tasks/record.ts';
import { contextIn } from '../support/context.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { emptySandbox } from '../support/setup.ts';
import { ACCEPTED, commit, onBothGits, refusedBy } from './gits.ts';

const SHARED = '@commitlint/config-conventional';
const ADDS_WIP = { extends: [SHARED], rules: { 'type-enum': [2, 'always', ['feat', 'wip']] } };
const WITH_CODE = { 'commitlint.config.js': `export default { ignores: [(m) => m.startsWith('ok')] };` };
/** Takes its message as a file or on stdin, and wants it to start with "ok". */
const LINTER = '#!/bin/sh\n: >"$HOME/ran"\ncat $1 | grep -q ^ok || { echo "say ok"; exit 1; }\n';

async function repoWith(files: Record<string, string> = {}): Promise<Sandbox> {
  const box = emptySandbox();
  await box.initRepo(files);
  await box.git('switch', '-qc', 'side');
  await init(contextIn(box), {});
  return box;
}

function land(box: Sandbox, messages: string[], directory = box.repo): Promise<string | undefined> {
  return onBehalfOf(contextIn(box), async () => {
    const project = await loadProject((await requireCheckout(box.repo)).repository, () => {});
    let skipped: string | undefined;
    const skip = (reason: string) => {
      skipped = reason;
    };
    await lintMessages(project, { directory, base: 'main' } as Task, messages, { skip });
    return skipped;
  });
}

const REFUSED = { code: 'commit_lint' };

test.each([
  ['.commitlintrc.json', JSON.stringify(ADDS_WIP)],
  ['package.json', JSON.stringify({ commitlint: ADDS_WIP })],
  ['.commitlintrc', `extends: ['${SHARED}'] # ours\nrules:\n  type-enum: [2, always, [feat, wip]]\n`],
  [
    '.commitlintrc.yml',
    `extends:\n- "${SHARED}"\nrules:\n  type-enum:\n    - 2\n    - always\n    - - feat\n      - wip\n`,
  ],
  ['commitlint.config.cjs', `// ours\nmodule.exports = ${JSON.stringify(ADDS_WIP)};`],
  [
    'commitlint.config.ts',
    `import { RuleConfigSeverity, type UserConfig } from '@commitlint/types';
const config: UserConfig = {
  extends: ['${SHARED}'],
  rules: { 'type-enum': [RuleConfigSeverity.Error, 'always', ['feat', 'wip',]] },
};
export default config;`,
  ],
])('the rules in %s replace the defaults', async (file, text) => {
  const box = await repoWith({ [file]: text });
  expect(await land(box, ['wip: a', 'feat!: a', 'v1.2.3'])).toBeUndefined();
  for (const message of ['fix: a', 'feat: Add a'])
    await expect(land(box, [message])).rejects.toMatchObject({ message: expect.stringContaining(file) });
});

test("a commit is judged by the project's rules, whether they are looser or stricter", async () => {
  const box = await repoWith({ '.commitlintrc.json': JSON.stringify(ADDS_WIP) });
  expect(await commit(box, box.repo, 'wip: a')).toMatchObject({ exitCode: 0, stderr: '' });
  expect((await commit(box, box.repo, 'fix: a')).stderr).toContain('Types: feat, wip.');
});

test.each([
  'module.exports = { rules: { a: [2, "always", types] } }',
  'module.exports = { ...base }',
  'module.exports = { rules: {} }; module.exports.rules.a = [0]',
  'export default merge({ rules: {} })',
  'export default { rules: { a: [2, "always", 50 + 50] } }',
])('%s is not taken for data', (text) => {
  expect(() => readModule(text)).toThrow(SyntaxError);
});

test("a commitizen project gets commitizen's verdict", async () => {
  const box = await repoWith({ 'pyproject.toml': '[tool.commitizen]\nversion = "1.0.0"\n' });
  expect(await land(box, ['bump: version 1.0.0 → 1.1.0', 'fix: End with a stop.'])).toBeUndefined();
  await expect(land(box, ['stuff'])).rejects.toMatchObject(REFUSED);
});

test("commitlint's default ignores hold without a configuration", async () => {
  const ignored = [
    '1.2.3',
    'v2.0.0-rc.1 [skip ci]',
    'Merged PR 12: Stuff',
    'Automatic merge from a',
    'Revert x',
  ];
  expect(await land(await repoWith(), ignored)).toBeUndefined();
});

test('rules that need code are run only once accepted, and never replaced by the defaults', async () => {
  const box = await repoWith(WITH_CODE);
  box.write('node_modules/.bin/commitlint', LINTER);
  const unlinted = expect.stringMatching(/No message was linted.*ad trust/);
  expect(await commit(box, box.repo, 'stuff')).toMatchObject({ exitCode: 0, stderr: unlinted });
  expect(await land(box, ['stuff'])).toEqual(unlinted);
  expect(existsSync(join(box.home, 'ran'))).toBe(false);

  expect(await box.ad('trust')).toContain('commit-lint: commitlint');
  expect(await commit(box, box.repo, 'ok then')).toMatchObject({ exitCode: 0, stderr: '' });
  expect(await commit(box, box.repo, 'feat: a')).toMatchObject(refusedBy('commit-lint'));
  await expect(land(box, ['ok', 'feat: not found'])).rejects.toMatchObject(REFUSED);

  rmSync(join(box.repo, 'node_modules'), { recursive: true });
  expect(await land(box, ['stuff'])).toContain('not installed');
});

onBothGits((sandbox) => {
  test("landing runs the project's hook, also once the worktree is gone", async (context) => {
    const box = await sandbox(context, { commitlint: LINTER });
    box.write('.git/hooks/commit-msg', '#!/bin/sh\n./commitlint "$1"\n');
    await init(contextIn(box), {});
    for (const directory of [box.repo, join(box.root, 'gone')]) {
      expect(await land(box, ['ok then'], directory)).toBeUndefined();
      const details = expect.arrayContaining(['say ok']);
      await expect(land(box, ['ok', 'stuff'], directory)).rejects.toMatchObject({ ...REFUSED, details });
    }
  });
});

test.each([
  ['is not installed', 'commitlint --edit "$1"'],
  ['refuses nothing', 'commitlint --edit "$1" || true'],
])('a hook that %s does not count as a lint', async (_, line) => {
  const box = await repoWith();
  box.write('.git/hooks.before-ad/commit-msg', `#!/bin/sh\n${line}\n`);
  expect(await land(box, ['stuff'])).toContain('No message was linted');
  box.write('.commitlintrc.json', JSON.stringify(ADDS_WIP));
  await expect(land(box, ['stuff'])).rejects.toMatchObject(REFUSED);
});

test('landing says when the gate is off', async () => {
  const box = await repoWith({ '.ad.toml': '[gates]\ncommit_lint = false\n' });
  expect(await land(box, ['stuff'])).toBe('The commit-lint gate is off.');
});

test('a history of another habit is told the form and the switch, and init offers the switch', async () => {
  const box = await repoWith();
  for (const name of ['a', 'b', 'c']) await box.commit(box.repo, { [name]: '' }, `Add ${name}`);
  expect((await commit(box, box.repo, 'Add d')).stderr).toMatch(
    /<type>: <subject>[\s\S]*commit_lint = false/,
  );

  const unasked = contextIn(box);
  expect(await init(unasked, {})).toMatchObject({ wrote: null });
  expect(unasked.said).toEqual([expect.stringMatching(/3 of the last 4 .*commit_lint = false/)]);

  const prompts = { confirm: async (question: string) => question.includes('Switch it off') };
  const file = box.write('.ad.toml', '# mine\n');
  await init(contextIn(box, { prompts }), {});
  expect(box.read(file)).toBe('# mine\n');

  rmSync(file);
  expect(await init(contextIn(box, { prompts }), {})).toMatchObject({ wrote: file });
  expect(await commit(box, box.repo, 'Add d')).toMatchObject(ACCEPTED);
});

test('what cannot be seen in a message is named', async () => {
  const box = await repoWith();
  for (const [text, cause] of [
    ['\ufefffeat: a\n', 'byte-order mark'],
    ['\ufeff\nfeat: a\n', 'byte-order mark'],
    [Buffer.from('\ufefffeat: a\r\n', 'utf16le'), 'UTF-16'],
    [Buffer.from('feat: a\n', 'utf16le').swap16(), 'UTF-16'],
    ['\u200bfeat: a\n', 'U+200B'],
    ['feat:\u00a0a\n', 'U+00A0'],
  ]) {
    const result = await box.run('git', ['commit', '--allow-empty', '-F', box.write('../message', text)]);
    expect(result).toMatchObject({ failed: true, stderr: expect.stringContaining(String(cause)) });
  }
  await expect(land(box, ['\ufefffeat: a'])).rejects.toThrow('byte-order mark');
});

test('the rules of another branch in the primary checkout judge nothing', async () => {
  const box = await repoWith({ '.commitlintrc.json': JSON.stringify(ADDS_WIP) });
  await box.commit(box.repo, { '.commitlintrc.json': '{}' }, 'feat: allow anything');
  box.write('.git/hooks/commit-msg', '#!/bin/sh\n: commitlint "$1"\ngrep -q ^ok "$1"\n');
  await expect(land(box, ['ok then'], box.home)).rejects.toMatchObject(REFUSED);
  expect(await land(box, ['wip: more'], box.home)).toBeUndefined();
});
