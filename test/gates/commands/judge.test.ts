import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { shellWord } from '../../../src/text/shell.ts';
import { ROOT, Sandbox } from '../../support/sandbox.ts';
import { CASES, stageCases } from './cases.ts';

const box = new Sandbox();
const sieveState = join(box.root, 'sieve');
let locate;
let judge;

beforeAll(async () => {
  locate = await stageCases(box);
  // The judge runs in this process, which from here on must see only the sandbox.
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, box.env);
  const { judgeCommand } = await import('../../../src/gates/commands/judge.ts');
  const pullRequest = async () => ({ skillActive: false });
  judge = async (given) => (await judgeCommand({ ...locate(given), pullRequest })).verdicts;
  box.write(join(sieveState, 'bin/ad'), `#!/bin/sh\n[ "$1" = hook ] && : >${sieveState}/asked\nexit 0\n`);
});
afterAll(() => box.dispose());

const stops = (verdicts) => verdicts.filter(({ decision }) => decision !== 'warn');

/** Whether the shell hook would start Node for a command. */
function startsNode(command) {
  rmSync(join(sieveState, 'asked'), { force: true });
  const input = JSON.stringify({
    cwd: '/git/rm -r',
    tool_name: 'Bash',
    tool_input: { command, description: 'git commit' },
  });
  spawnSync('/bin/sh', [join(ROOT, 'shell/hook.sh'), 'claude', '1', 'gate'], {
    input,
    env: { ...box.env, AGENT_DASHBOARD_DIR: sieveState },
  });
  return existsSync(join(sieveState, 'asked'));
}

test.each(CASES)('on $branch, $command: $expect', async (given) => {
  const verdicts = await judge(given);
  if (given.expect === 'allow') return expect(verdicts).toEqual([]);
  expect(verdicts[0]).toMatchObject({ gate: given.gate, decision: given.expect, hint: expect.any(String) });
  return expect(startsNode(locate(given).command)).toBe(true);
});

test.each([
  'ls -la',
  'npm test 2>&1 | tail -20',
  'git status',
  'git status --short && git diff HEAD; git -C sub log -3\ngit add -A',
  'cat .gitignore .git/HEAD github/digit.ts',
  'echo "$HOME" && npm run format',
  'rm notes.txt',
  'gh pr view --json url',
])('%s starts no Node', (command) => {
  expect(startsNode(command)).toBe(false);
});

const stopped = fc.constantFrom(...CASES.filter((given) => given.expect !== 'allow'));

test('the shell hook never skips a command that a gate would stop', async () => {
  const normalise = fc.constantFrom(
    (word) => `"${word}"`,
    (word) => `\\${word}`,
    (word) => `${word[0]}''${word.slice(1)}`,
    (word) => `${word[0]}\\\n${word.slice(1)}`,
    (word) => `/usr/bin/${word}`,
    (word) => `${word}\t`,
    (word) => `$(echo ${word})`,
    (word) => `${word[0]}$(echo ${word.slice(1)})`,
    (word) => `$'\\x${word.charCodeAt(0).toString(16)}${word.slice(1)}'`,
  );
  const wrap = fc.constantFrom(
    (command) => command,
    (command) => `git status\n${command}\ngit log `,
    (command) => `echo '","' "\\\\" é && ${command}`,
    (command) => `bash -c ${shellWord(command)}`,
    (command) => `git diff $(${command}\n)`,
    (command) => `printf 'true\\n%s' ${shellWord(command)} | sh`,
  );
  let judged = 0;
  const property = fc.asyncProperty(stopped, normalise, wrap, async (given, spell, around) => {
    const command = around(locate(given).command.replace(/(?<![\w./\\-])(git|rm|gh)(?= )/g, spell));
    if (stops(await judge({ ...given, command })).length === 0) return;
    judged++;
    expect(startsNode(command)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 250 });
  expect(judged).toBeGreaterThan(200);
});

test('quoting a command in echo, a heredoc or a commit message never trips a gate', async () => {
  const quote = fc.constantFrom(
    (text) => `echo ${shellWord(text)}`,
    (text) => `echo "${text.replace(/["$`\\]/g, '\\$&')}" >> notes.md`,
    (text) => `cat <<'QUOTE'\n${text}\nQUOTE`,
    (text) => `git commit -m "docs: explain" -m ${shellWord(text)}`,
  );
  const property = fc.asyncProperty(stopped, quote, async (given, quoted) => {
    expect(await judge({ branch: 'feat/x', command: quoted(given.command) })).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('no input crashes the judge', async () => {
  const tokens = [
    ...new Set(CASES.flatMap(({ command }) => command.split(' '))),
    ...'(){}[]<>|&;"\'`$\\\n\0#*',
  ];
  const soup = fc.array(fc.oneof(fc.constantFrom(...tokens), fc.string({ unit: 'binary', maxLength: 4 })), {
    maxLength: 12,
  });
  const start = fc.constantFrom(
    '',
    'git ',
    'git checkout ',
    'git commit -F ',
    'git merge ',
    'rm -rf ',
    'cd ',
  );
  const property = fc.asyncProperty(start, soup, async (first, words) => {
    const verdicts = await judge({ branch: 'main', command: `${first}${words.join(' ')}; git restore a` });
    expect(verdicts.filter(({ message }) => message.startsWith('A gate failed'))).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ['does not parse', 'git status && (echo "a'],
  ['recurses for ever', 'f() { f; f; }; f'],
  ['nests deeply', `${'$('.repeat(5000)}x${')'.repeat(5000)}`],
])('a command that %s goes on, and the user is told', async (_, command) => {
  expect(await judge({ branch: 'main', command })).toContainEqual(
    expect.objectContaining({ decision: 'warn' }),
  );
  expect(stops(await judge({ branch: 'main', command }))).toEqual([]);
});
