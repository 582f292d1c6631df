import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readLine, replacements } from '../../src/cli/completion/bash.ts';
import { offerFor } from '../../src/cli/completion/offer.ts';
import { loadProgram } from '../../src/cli/program.ts';
import { addRemote } from '../gates/gits.ts';
import { emptySandbox, shellTask, workplace } from '../support/setup.ts';

const program = await loadProgram();

/** The values that start with the last word, as a shell would show them. */
async function complete(box, ...words) {
  const { stdout, stderr, exitCode } = await box.tryAd('complete', 'fish', ...words);
  expect({ stderr, exitCode }).toEqual({ stderr: '', exitCode: 0 });
  const values = stdout
    .split('\n')
    .slice(1)
    .map((line) => line.split('\t')[0]);
  return values.filter((value) => value.startsWith(words.at(-1))).sort();
}

async function offered(line) {
  const words = line.split(' ');
  const offer = await offerFor(program, words.slice(0, -1), words.at(-1));
  return Array.isArray(offer) ? offer.map(({ value }) => value) : offer;
}

test('every command and every flag is offered', async () => {
  for (const command of program.commands) {
    expect(await offered('')).toContain(command.name());
    const flags = command.options.map(({ long }) => long);
    expect(await offered(`${command.name()} -`)).toEqual(expect.arrayContaining([...flags, '--help']));
  }
});

test.each([
  ['completions ', ['bash', 'zsh', 'fish']],
  ['help co', expect.arrayContaining(['cost'])],
  ['-', expect.arrayContaining(['--version'])],
  ['ls ', expect.arrayContaining(['--git'])],
  ['report --reason done ', expect.arrayContaining(['running', 'clear'])],
  ['cost --by=', expect.arrayContaining(['--by=model'])],
  ['new --effort ', expect.arrayContaining(['high'])],
  ['send --skill ', expect.arrayContaining(['pr', 'feature'])],
  ['new -dp -', []],
  ['new fix crash -- -', []],
  ['diagrams --open -', expect.arrayContaining(['--json'])],
  ['pr --body-file ', 'files'],
  ['edit a ', 'files'],
  ['claim ', 'folders'],
  ['run -d --name x ', 'programs'],
  ['run make -', 'files'],
  ['nope ', []],
])('after "ad %s"', async (line, expected) => {
  expect(await offered(line)).toEqual(expected);
});

test('bash gets only the part of a word that it will replace, quoted for where it stands', () => {
  const candidates = [{ value: "a:b c'd" }, { value: 'other' }];
  expect(replacements(candidates, 'ad open a:', '')).toEqual(["b\\ c\\'d"]);
  expect(replacements(candidates, "ad open 'a:b ", 'a:b ')).toEqual(["a:b c'\\''d"]);
  expect(readLine('ad new -p "a \\" b" \'\' c\\ ').words).toEqual(['ad', 'new', '-p', 'a " b', '', 'c ']);
});

test('kinds, agents and branches are those of the repository', async () => {
  const box = emptySandbox();
  await box.initRepo({ '.ad.toml': '[kinds.spike]\n[agents.mine]\ncommand = "mine"\n' });
  await addRemote(box);
  expect(await complete(box, 'new', '')).toEqual(expect.arrayContaining(['feature', 'spike']));
  expect(await complete(box, 'new', '-da', '')).toEqual(expect.arrayContaining(['claude', 'mine']));
  expect(await complete(box, 'new', '--branch', '')).toEqual(['main', 'origin/main']);
  expect(await complete(box, 'new', '--base=m')).toEqual(['--base=main']);
});

test('each name that is offered means one task, and removed ones are for undo', async () => {
  const box = await workplace();
  const other = join(box.home, 'my "other" app');
  await box.initRepo({}, other);
  for (const name of ['login', 'logout', 'old']) await shellTask(box, name);
  await box.must('ad', ['new', 'login', '-d', '-a', 'shell'], { cwd: other });
  await box.ad('rm', 'old');

  const names = await complete(box, 'path', '');
  expect(names).toEqual(['app/login', 'logout', 'my "other" app/login']);
  expect(new Set(await Promise.all(names.map((name) => box.ad('path', name)))).size).toBe(3);
  expect(await complete(box, 'path', 'feat/')).toEqual(['feat/logout']);
  expect(await complete(box, 'merge', 'logout', '')).not.toContain('logout');
  expect(await complete(box, 'undo', '')).toEqual(['old']);
});

test('completing warns of nothing, and starts nothing', async () => {
  const box = emptySandbox();
  expect(await complete(box, 'open', '')).toEqual([]);
  expect(existsSync(box.state)).toBe(false);

  box.settings('agent = [');
  box.write(join(box.state, 'agents/damaged.json'), '{');
  const ended = { session_id: 'nightly', state: 'done', updated_at: new Date().toISOString() };
  box.write(join(box.state, 'agents/nightly.json'), JSON.stringify(ended));
  const letter = box.write(join(box.state, 'inbox/1.event'), 'agent=ad\n\n{}');
  expect(await complete(box, 'resume', 'ni')).toEqual(['nightly']);
  expect(await complete(box, 'new', 'fi')).toEqual(['fix']);
  expect([existsSync(letter), existsSync(join(box.state, 'locks'))]).toEqual([true, false]);
});
