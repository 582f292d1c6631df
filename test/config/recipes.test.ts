import { expect, test } from 'vitest';
import { inferCommand } from '../../src/config/commands.ts';

const TESTED = '{"scripts":{"test":"vitest"}}';

test.each([
  ['test', { 'package.json': TESTED }, 'npm test'],
  ['test', { 'package.json': `\ufeff${TESTED}`, 'pnpm-lock.yaml': '' }, 'pnpm test'],
  ['test', { 'package.json': '{"scripts":{"test":"echo \\"Error: no test specified\\""}}' }, undefined],
  ['test', { 'package.json': '{}', Makefile: 'all:\r\nlint test: all\r\n' }, 'make test'],
  ['test', { Makefile: 'test := 1\nunit-test:\n' }, undefined],
  ['test', { 'go.mod': '' }, 'go test ./...'],
  ['test', { 'Cargo.toml': '' }, 'cargo test'],
  ['test', { 'pyproject.toml': '[tool.pytest.ini_options]' }, 'python3 -m pytest'],
  ['test', { 'uv.lock': 'name = "pytest"', 'pyproject.toml': 'pytest' }, 'uv run pytest'],
  ['setup', { 'package-lock.json': '' }, 'npm ci'],
  ['setup', { 'yarn.lock': '__metadata:\n' }, 'yarn install --immutable'],
  ['setup', {}, undefined],
])('the %s command for %j is %s', async (purpose, files, command) => {
  expect((await inferCommand(purpose, async (name) => files[name]))?.command).toBe(command);
});
