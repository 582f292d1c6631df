import { expect, test } from 'vitest';
import { parseSettings } from '../../src/config/parse.ts';
import { inferCommand } from '../../src/config/recipes.ts';

const parse = (text, warn = () => {}) => parseSettings(text, '.ad.toml', warn);

test('a byte-order mark and CRLF change nothing', () => {
  expect(parse('\ufeffagent = "claude"\r\n[test]\r\ntimeout = 5\r\n')).toEqual({
    agent: 'claude',
    test: { timeout: 5 },
  });
});

test.each([
  [
    '[merge]\nstrategy = "Squash"',
    '.ad.toml, line 2: merge.strategy must be one of "rebase", "squash", "merge".',
  ],
  ['\n[test]\ntimeout = "long"', '.ad.toml, line 3: test.timeout must be a number of seconds.'],
  ['[gates]\ntest = "no"', '.ad.toml, line 2: gates.test must be true or false.'],
  ['[worktrees]\nsetup = "npm ci"', 'worktrees.setup must be a list'],
  ['agent = "a"\nagent = claude', '.ad.toml, line 2:'],
  [Buffer.from('agent = "a"', 'utf16le').toString(), 'not UTF-8'],
])('%j is refused with its cause', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('an unknown key is a warning that names the nearest', () => {
  const warnings = [];
  parse('agnet = "x"\n[kinds.docs]\nprefx = "d/"', (warning) => warnings.push(warning));
  expect(warnings).toEqual([
    '.ad.toml: agnet is not a setting. The nearest one is agent.',
    '.ad.toml: kinds.docs.prefx is not a setting. The nearest one is kinds.docs.prefix.',
  ]);
});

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
