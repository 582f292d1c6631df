import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isDue } from '../../src/watcher/notifications/notice.ts';
import { NOW, session } from '../support/board.ts';
import { workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';
import { attach } from '../support/terminal.ts';

const AWKWARD = `-x "a" <b> & $(touch ~/ran) #(touch ~/ran) #[bg=red] %d \\n;`;

test.each([
  ['a dialog that has lasted', session('a', 'permission', { waited: 3 }), true],
  ['a dialog that has just opened', session('a', 'permission', { waited: 1 }), false],
  ['a question behind a pin', session('a', 'question', { waited: 3, pinned_state: 'pr' }), true],
  ['a finished turn', session('a', 'idle_prompt', { waited: 3, unread: true, outcome: 'finished' }), true],
  ['a turn that was seen', session('a', 'idle_prompt', { waited: 3, outcome: 'finished' }), false],
  [
    'an interrupted turn',
    session('a', 'idle_prompt', { waited: 3, unread: true, outcome: 'interrupted' }),
    false,
  ],
  ['a crash', session('a', 'error', { unread: true, ended: 'crash' }), true],
  ['work', session('a', 'running', { waited: 3 }), false],
])('whether %s is due for a notification', (_, given, due) => {
  expect(isDue(given, NOW)).toBe(due);
});

/** A program that notes each call's arguments. */
function recorder(box, name) {
  const log = box.write(join(box.root, `${name}.log`), '');
  box.write(join(box.bin, name), `#!/bin/sh\nprintf '%s|' "$@" >>${log}; echo >>${log}`);
  return () => box.read(log).split('\n').filter(Boolean);
}

test("the user's command runs once per wait, even if the watcher is killed, and not for the pane in view", async () => {
  const box = await workplace();
  const calls = recorder(box, 'mine');
  box.settings(`[notifications]\ncommand = 'mine "$1" "$2" "$AD_TASK" "$AD_STATE"'`);
  box.write('.ad.toml', '[notifications]\ncommand = "touch ~/ran"');
  await attach(box);
  const [login, watched] = [await agentTask(box, 'login'), await agentTask(box, 'watched')];
  await box.ad('open', 'watched');
  await watched.askFor('ls');
  await login.askFor(AWKWARD);
  await expect.poll(calls).toEqual([`login needs permission|Bash: ${AWKWARD}|login|permission|`]);

  const killed = box.watcherPid;
  process.kill(killed, 'SIGKILL');
  await expect.poll(() => box.watcherPid || killed).not.toBe(killed);
  const later = await agentTask(box, 'later');
  await later.fire('UserPromptSubmit', { prompt: 'Add search' });
  await later.fire('Stop');
  await expect.poll(() => calls().slice(1)).toEqual(['later has finished|Add search|later|idle_prompt|']);
  expect(existsSync(join(box.home, 'ran'))).toBe(false);
});

test.each([
  [
    'notify-send',
    '|--|login needs permission|Bash: -x "a" &lt;b&gt; &amp; $(touch ~/ran) #(touch ~/ran) #[bg=red] %d \\\\n;|',
  ],
  ['osascript', `|end run|--|login needs permission|Bash: ${AWKWARD}|`],
])('%s gets the text as data', async (program, ending) => {
  const box = await workplace();
  const calls = recorder(box, program);
  if (program === 'osascript') rmSync(join(box.bin, 'notify-send'));
  await (await agentTask(box, 'login')).askFor(AWKWARD);
  await expect.poll(() => calls().map((call) => call.slice(-ending.length))).toEqual([ending]);
});

test('osascript cannot tell whether it was seen, so tmux shows the message too', async () => {
  const box = await workplace();
  rmSync(join(box.bin, 'notify-send'));
  const terminal = await attach(box);
  await (await agentTask(box, 'login')).askFor('ls');
  await expect.poll(terminal.statusLine).toContain('login needs permission: Bash: ls');
});

test("when the desktop cannot be reached, tmux shows the message and rings the terminal's bell", async () => {
  const box = await workplace();
  for (const program of ['notify-send', 'osascript']) box.write(join(box.bin, program), '#!/bin/sh\nexit 1');
  const terminal = await attach(box);
  await (await agentTask(box, 'login')).askFor(AWKWARD);
  await expect.poll(terminal.statusLine).toContain(`login needs permission: Bash: ${AWKWARD}`);
  await expect.poll(() => terminal.tmux('display', '-p', '#{window_bell_flag}')).toBe('1');
  expect(existsSync(join(box.home, 'ran'))).toBe(false);
});
