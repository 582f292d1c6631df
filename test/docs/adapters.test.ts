import { cpSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codeBlocks } from '../support/command-lines.ts';
import { ROOT } from '../support/sandbox.ts';
import { workplace } from '../support/setup.ts';
import { readPage } from './pages.ts';

/** The agent that the page describes. Each prompt is the name of a file to make. */
const TOY = `#!/bin/sh
hook=$2 text=$4
fire() { printf '{"id":"toy-1","event":"%s","text":"%s"}' "$1" "$text" | sh -c "$hook"; }
fire start
while :; do
  fire prompt
  fire confirm
  printf 'Run %s? [y/n] ' "$text"
  read -r answer || exit
  echo Working
  [ "$answer" != y ] || touch "$text"
  fire finish
  printf 'toy> '
  read -r text || exit
done
`;

/** Does to a copy of this project what the page says to do, and makes that the sandbox's `ad`. */
async function buildWithToy(box) {
  const copy = join(box.root, 'project');
  for (const name of readdirSync(ROOT).filter((each) => !/^(\.git|dist|node_modules|test)$/.test(each)))
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  const { code } = codeBlocks(readPage('docs/internals/adapters.md')).find(
    ({ language }) => language === 'ts',
  );
  box.write(join(copy, 'src/agents/toy/adapter.ts'), code);
  const registry = join(copy, 'src/agents/registry.ts');
  box.write(
    registry,
    `import { toy } from './toy/adapter.ts';\n${box.read(registry).replace('[] = [', '[] = [toy, ')}`,
  );
  box.write(join(copy, 'toy.json'), '{"extends": "./tsconfig.json", "include": ["src/agents/toy"]}');
  await box.must('node_modules/.bin/tsc', ['-p', 'toy.json'], { cwd: copy });
  await box.must('node_modules/.bin/tsx', ['scripts/build.ts'], { cwd: copy });
  box.link('ad', join(copy, 'bin/ad.cjs'));
}

test("the manual's adapter compiles, and its agent can be followed, approved, prompted and rejected", async () => {
  const box = await workplace();
  await buildWithToy(box);
  box.write(join(box.bin, 'toy'), TOY);
  const waitCode = async () => (await box.tryAd('wait', 'login', '--timeout', '30')).exitCode;

  await box.ad('new', 'login', '-d', '--agent', 'toy', '-p', 'one');
  await expect
    .poll(() => box.row('login'))
    .toMatchObject({ agent: 'toy', session_id: 'toy-1', state: 'permission', reason: 'one' });
  await box.ad('approve', 'login');
  expect(await waitCode()).toBe(0);
  await expect.poll(() => box.ad('tail', 'login')).toMatch(/toy>$/);
  await box.ad('send', 'login', 'two');
  expect(await waitCode()).toBe(3);
  await box.ad('reject', 'login');
  expect(await waitCode()).toBe(0);
  expect(['one', 'two'].map((file) => existsSync(box.worktree('login', file)))).toEqual([true, false]);
});
