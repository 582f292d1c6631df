import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { generatedFiles } from '../scripts/generated.ts';
import { ROOT } from './support/sandbox.ts';
import { emptySandbox } from './support/setup.ts';
import { openTerminal } from './support/terminal.ts';

test.each(Object.entries(await generatedFiles()))('%s is what `npm run gen` writes', (path, text) => {
  expect(readFileSync(join(ROOT, path), 'utf8')).toBe(text);
});

test('the check of imports catches one that points upwards', async () => {
  const box = emptySandbox();
  box.write('git/run.ts', "await import('../cli/main.ts'); process.env.HOME; import 'vitest/node';");
  const result = await box.run(join(ROOT, 'node_modules/.bin/tsx'), [
    join(ROOT, 'scripts/check-imports.ts'),
    box.repo,
  ]);
  expect(result.exitCode).toBe(1);
  expect(result.stdout.split('\n')).toEqual([
    'git/run.ts imports cli/main.ts, which is above it',
    'git/run.ts uses process.env, and must ask caller()',
    'git/run.ts imports vitest, which is not among the dependencies',
  ]);
});

test('misuse exits 2, and help works anywhere', async () => {
  const box = emptySandbox();
  for (const args of [['nope'], ['ls', '--nope'], ['pick'], ['path']])
    expect((await box.tryAd(...args)).exitCode).toBe(2);
  expect(await box.ad('--help')).toContain('merge');
});

test('without a terminal the demo plays through, and leaves nothing behind', async () => {
  const box = emptySandbox();
  const output = await box.ad('demo');
  expect(output).toMatch(
    /login blocked[\s\S]*\+ {2}return user\.isKnown[\s\S]*handed back[\s\S]*landed[\s\S]*main-commit/,
  );
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
  expect(readdirSync(box.home).sort()).toEqual(['.gitconfig', '.tmux.conf']);
});

test('with a terminal the demo attaches, and cleans up on leaving', async () => {
  const box = emptySandbox();
  const terminal = await openTerminal(box, ['ad', 'demo']);
  await expect.poll(terminal.statusLine).toContain('login blocked');
  await terminal.press('C-b', 'd');
  await expect.poll(terminal.screen).toContain('[exit 0]');
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
});

test.each([
  ['ls', '[]'],
  ['log', ''],
])(
  'where the built code does not suit the Node, ad %s compiles it once into the state folder',
  async (command, output) => {
    const box = emptySandbox();
    const list = () =>
      box.must('ad', [command, '--json'], { env: { NODE_OPTIONS: '--max-old-space-size=900' } });
    const kept = () =>
      readdirSync(join(box.state, 'compiled')).map((name) => statSync(join(box.state, 'compiled', name)));
    expect(await list()).toBe(output);
    expect(existsSync(box.state)).toBe(false);
    box.write(join(box.state, 'inbox/keep'), '');
    await list();
    const [first] = kept();
    expect(first.size).toBeGreaterThan(100_000);
    expect(await list()).toBe(output);
    expect(kept().map(({ ino }) => ino)).toEqual([first.ino]);
  },
);
