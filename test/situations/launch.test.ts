import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellTask, workplace } from '../support/setup.ts';
import { agentTask, installStandIn, standInOf } from '../support/stand-in.ts';

/** Makes this script the login shell, for ad and for tmux. */
async function useShell(box, name, script) {
  box.env.SHELL = box.write(join(box.bin, name), `#!/bin/sh\n${script}\n`);
  await box.tmux('set', '-g', 'default-shell', box.env.SHELL, ';', 'set', '-g', 'default-command', '');
}

test.each([
  ['never gets through its start-up and swallows input', 'slow', 'exec cat >/dev/null'],
  ['knows no POSIX syntax, as nushell', 'nu', '[ $# = 0 ] || exit 1\nexec cat'],
])('agent, set-up and panes start where the login shell %s', async (_, name, script) => {
  const box = await workplace();
  await useShell(box, name, script);
  box.settings('[worktrees]\nsetup = ["true && touch ready"]\npanes = ["test -e ready && touch served"]');
  const agent = await agentTask(box, 'login', '-p', `it's "$HOME"`);
  expect(agent.args.at(-1)).toBe(`it's "$HOME"`);
  await expect.poll(() => existsSync(box.worktree('login', 'served'))).toBe(true);
});

test('an agent that dies at once is an error, and its last words can be read', async () => {
  const box = await workplace();
  box.write(join(box.bin, 'claude'), '#!/bin/sh\necho "bad flag" >&2\nexit 3\n');
  await box.ad('new', 'login', '-d');
  await expect.poll(() => box.row('login')).toMatchObject({ state: 'error', reason: 'exited with code 3' });
  expect(await box.ad('tail', 'login')).toContain('bad flag');
});

test('a shell that dies at once, and takes its pane along, is an error', async () => {
  const box = await workplace();
  await useShell(box, 'nu', 'exit 3');
  await shellTask(box, 'login');
  await expect.poll(() => box.row('login')).toMatchObject({ alive: false });
  expect(await box.row('login')).toMatchObject({ state: 'error', reason: 'exited with code 3' });
});

test("an agent and its interpreter are found though the tmux server's PATH has neither", async () => {
  const box = await workplace();
  const folder = join(box.home, 'later');
  installStandIn(box, '../home/later/interpreter');
  box.write(join(folder, 'claude'), '#!/usr/bin/env interpreter\n');
  await box.must('ad', ['new', 'login', '-d'], { env: { PATH: `${folder}:${box.env.PATH}` } });
  expect((await standInOf(box, 'login')).args[0]).toBe(join(folder, 'claude'));
});

/** Takes an Enter that comes in a burst of typing for a new line, unless the text was marked as pasted. */
const BURST_AWARE = `#!/usr/bin/env node
process.stdin.setRawMode(true).setEncoding('utf8');
process.stdout.write('\\x1b[?2004hmine>');
let typed = '';
process.stdin.on('data', (keys) => {
  typed += keys;
  const [whole, text] = /^\\x1b\\[200~(.*?)\\x1b\\[201~\\r/s.exec(typed) ?? [];
  if (!whole) return;
  require('node:fs').appendFileSync('submitted', text + '|');
  typed = typed.slice(whole.length);
});
`;

test('a long text reaches an agent that watches for bursts whole, and is submitted once', async () => {
  const box = await workplace();
  box.write(join(box.bin, 'mine'), BURST_AWARE);
  await box.ad('run', '-d', '--name', 'mine', '--', 'mine');
  await expect.poll(() => box.ad('tail', 'mine')).toContain('mine>');
  const long = 'é word '.repeat(5000).trim();
  for (const text of [long, 'next']) await box.ad('send', 'mine', text);
  await expect.poll(() => box.read('submitted')).toBe(`${long}|next|`);
});

// A terminal that collects a line for its program holds 4095 bytes of it on Linux, and 1023 on macOS.
test('a line that the terminal would cut short is refused, and many short ones arrive', async () => {
  const box = await workplace();
  await box.ad('run', '-d', '--name', 'reader', '--', 'sh', '-c', 'cat >received');
  expect(await box.tryAd('send', 'reader', 'x'.repeat(5000))).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('nothing was sent'),
  });
  const lines = `${'y'.repeat(1000)}\n`.repeat(8);
  await box.ad('send', 'reader', lines.trim());
  await expect.poll(() => box.read('received')).toBe(lines);
});

test('of two conversations in one directory, the older is resumed by its id', async () => {
  const box = await workplace();
  const older = await agentTask(box, 'login');
  const transcript = (name) => ({ transcript_path: box.write(join(box.home, `${name}.jsonl`), '') });
  await older.fire('UserPromptSubmit', transcript('older'));
  await older.fire('Stop');
  await older.fire('SessionEnd', { reason: 'clear' });
  for (const event of ['SessionStart', 'UserPromptSubmit', 'Stop'])
    await older.fire(event, { session_id: 'newer', ...transcript('newer') });
  expect(await box.row('login')).toMatchObject({ session_id: 'newer' });
  await box.ad('stop', 'login');
  rmSync(join(box.root, 'started-login'));

  await box.ad('resume', '-d', older.id);
  expect((await standInOf(box, 'login')).args.slice(2)).toEqual(['--resume', older.id]);
  await expect.poll(() => box.row('login')).toMatchObject({ session_id: older.id, alive: true });
});
