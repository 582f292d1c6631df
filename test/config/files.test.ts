import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeCopy, ignoredFilesIn } from '../../src/checkouts/included.ts';
import { readInput } from '../../src/cli/input.ts';
import { filesIn } from '../../src/config/project-files.ts';
import { findCheckout } from '../../src/git/repository.ts';
import { emptySandbox, shellTask, workplace } from '../support/setup.ts';
import { installStandIn, standInOf } from '../support/stand-in.ts';

const UTF16 = Buffer.from('\ufeff# mine\r\n', 'utf16le');
const WINDOWS_1252 = Buffer.from('# mine\r\ncaf\xe9\r\n', 'latin1');

/** Moves the sandbox into a bare clone, with a worktree for main. */
async function goBare(box) {
  const [bare, main] = [join(box.home, 'shop.git'), join(box.home, 'main')];
  await box.git('clone', '-q', '--bare', box.repo, bare);
  await box.git('-C', bare, 'worktree', 'add', '-q', main, 'main');
  box.repo = main;
}

test.each(['a checkout', 'a bare layout'])(
  'files as Windows saves them, and a link, work in %s',
  async (layout) => {
    const box = await workplace({
      '.gitignore': '.env\nconfig/\n',
      '.worktreeinclude': '\ufeff./.env \r\nconfig\\local.json',
      'tools/ad.toml':
        '\ufeffAgent = "Claude"\r\n[Agents.Claude]\r\nargs = "--verbose"\r\n[gates]\r\ncommit-lint = "False"',
    });
    symlinkSync('tools/ad.toml', join(box.repo, '.ad.toml'));
    await box.commit(box.repo, {}, 'chore: link');
    if (layout === 'a bare layout') await goBare(box);
    for (const path of ['.env', 'config/local.json', 'config/other']) box.write(path, 'mine');
    installStandIn(box);
    await box.ad('trust');

    const { stdout, stderr } = await box.tryAd('new', 'one', '-d', '--json');
    expect(stderr).toContain('Copied .env, config/local.json.');
    expect(stderr).not.toMatch(/warning|, line/);
    expect((await standInOf(box, 'one')).args).toContain('--verbose');
    await box.git('-C', JSON.parse(stdout).directory, 'commit', '--allow-empty', '-m', 'stuff');
  },
);

test.each([
  ['.ad.toml', { '.ad.toml/a': '' }, ' is a folder'],
  ['.worktreeinclude', { '.worktreeinclude/a': '' }, ' is a folder'],
  ['.ad.toml', { '.ad.toml': UTF16 }, ', line 1: this is not UTF-8'],
  ['.worktreeinclude', { '.worktreeinclude': UTF16 }, ', line 1: this is not UTF-8'],
  ['.worktreeinclude', { '.worktreeinclude': WINDOWS_1252 }, ', line 2: this is not UTF-8'],
])('an unreadable %s is named, in a checkout and in a bare layout (%#)', async (name, files, cause) => {
  const box = await workplace(files);
  const refusal = (file) => ({ exitCode: 1, stderr: expect.stringContaining(`ad: ${file}${cause}`) });
  expect(await box.tryAd('new', 'one', '-d')).toMatchObject(refusal(join(box.repo, name)));
  await goBare(box);
  expect(await box.tryAd('new', 'one', '-d')).toMatchObject(refusal(`${name} on the default branch of shop`));
  expect(await box.git('branch', '--list', 'feat/*')).toBe('');
});

test('text for an agent or a pull request is refused by name unless it is UTF-8', async () => {
  const box = await workplace();
  await shellTask(box, 'one');
  for (const [bytes, line] of [
    [WINDOWS_1252, 2],
    [UTF16, 1],
  ]) {
    const file = box.write(join(box.root, 'notes.md'), bytes);
    for (const [name, args] of [
      [file, ['new', 'two', '-d', '--prompt-file', file]],
      ['Standard input', ['new', 'two', '-d', '--prompt-file', '-']],
      ['Standard input', ['send', 'one']],
      [file, ['pr', 'one', '--body-file', file]],
    ]) {
      expect(await box.run('ad', args, { input: bytes })).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining(`ad: ${name}, line ${line}: this is not UTF-8 text.`),
      });
    }
  }
  expect(await box.git('branch', '--list', 'feat/two')).toBe('');
});

test('a prompt is the same with a byte-order mark and CRLF, and may quote a garbled character', async () => {
  const box = emptySandbox();
  const file = box.write('prompt.md', '\ufeffWhy is café\r\nshown as caf\ufffd?\r\n');
  expect(await readInput(file)).toBe('Why is café\nshown as caf\ufffd?');
});

test('a folder in place of settings.toml is named, and so is [tmux] in a repository', async () => {
  const box = emptySandbox();
  await box.initRepo({ '.ad.toml': '[tmux.keys]\npick = "p"' });
  expect((await box.tryAd('trust')).stderr).toContain('.ad.toml: [tmux] is ignored');
  mkdirSync(join(box.state, 'settings.toml'), { recursive: true });
  expect((await box.tryAd('trust')).stderr).toContain('settings.toml is a folder');
});

test('rm keeps ignored files without reading which to include', async () => {
  const box = await workplace({ '.gitignore': '.env\n' });
  const secret = box.write(join(await shellTask(box, 'one'), '.env'), 'KEY=1');
  box.write('.worktreeinclude', UTF16);
  await box.ad('rm', 'one');
  rmSync(join(box.repo, '.worktreeinclude'));
  await box.ad('undo');
  expect(box.read(secret)).toBe('KEY=1');
});

test('a line of .worktreeinclude matches as it was meant, or is named with the cause', async () => {
  const box = emptySandbox();
  await box.initRepo({ '.gitignore': '.env\ncache/\n*.key\n' });
  for (const path of ['.env', 'cache/a', 'cache/b', '[id] 1.key']) box.write(path, '');
  const { repository } = await findCheckout(box.repo);
  const none = 'matches no ignored file.';
  for (const [text, included, remark] of [
    ['# mine\r  .env\t\r', ['.env']],
    ['.\\cache\\a', ['cache/a']],
    ['cache\\', ['cache/']],
    ['cache\\*\n!./cache/b', ['cache/a']],
    ['cache\ncache/a', ['cache/']],
    ['\\[id\\]\\ 1.key', ['[id] 1.key']],
    ['\n\n.envv', [], `line 3: .envv ${none}`],
    ['.ENV', [], `line 1: .ENV ${none} Its letter case differs from .env.`],
    ['.env # keys', [], `${none} A comment needs a line of its own.`],
    ['".env"', [], `${none} Write one pattern on each line`],
    ['.env, cache', [], `${none} Write one pattern on each line`],
    ['../app/.env', [], `${none} A pattern is a path inside the repository`],
    ['**/a', [], `${none} An ignored folder is searched only if`],
    ['cache/\n!cache/b', ['cache/'], 'line 2: !cache/b cannot leave anything out of cache/'],
  ]) {
    box.write('.worktreeinclude', text);
    const notes = [];
    const ignored = await ignoredFilesIn({ repository, read: filesIn(box.repo) }, box.repo);
    describeCopy(ignored, (note) => notes.push(note));
    expect([ignored.included, notes.filter((note) => note.startsWith('.worktreeinclude'))], text).toEqual([
      included,
      remark ? [expect.stringContaining(remark)] : [],
    ]);
  }
});
