import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readScreen } from '../../src/agents/aider/screen.ts';
import { workplace } from '../support/setup.ts';

// These screens and the stand-in follow Aider's source. None was recorded from the real program.
const RULE = '─'.repeat(40);
const TURN = `Aider v0.86.2\n${RULE}\n> fix it\n`;

const STAND_IN = `#!/bin/bash
printf '%s\\n' "$@" >"$HOME/arguments"
while [ $# -gt 0 ]; do
  case $1 in --notifications-command) notify=$2 ;; --load) load=$2 ;; esac
  shift
done
turn() {
  echo "$1" >>"$HOME/heard"
  echo 'Tokens: 2k sent, 9 received.'
  case $1 in *hang*) sleep 600 ;; esac
  sh -c "$notify"
  case $1 in *shell*)
    echo 'touch made'
    read -rp 'Run shell command? (Y)es/(N)o [Yes]: ' answer
    echo "answer $answer" >>"$HOME/heard"
  esac
}
trap 'printf "\\n^C again to exit\\n"' INT
echo 'Aider v0.86.2'
[ -z "$load" ] || { echo "Executing: $(cat "$load")"; turn "$(cat "$load")"; }
while echo '${RULE}' && IFS= read -rp '> ' line; do turn "$line"; done
`;

test.each([
  [`${TURN}Done.\n${RULE}\n> `, { state: 'idle_prompt', interrupted: false }],
  [`${TURN}Done.\n${RULE}\nsrc/a.py\narchitect multi> half a thought`, { state: 'idle_prompt' }],
  [`${TURN}^C again to exit\n${RULE}\n> `, { state: 'idle_prompt', interrupted: true }],
  [`${TURN}litellm.BadRequestError: no\n${RULE}\n> `, { state: 'error', reason: 'BadRequestError: no' }],
  [`${TURN}litellm.RateLimitError: wait\nTokens: 2k sent\n${RULE}\n> `, { state: 'idle_prompt' }],
  [`${TURN}As you said:\n> fix it`, { state: 'running' }],
  [`${TURN}Run shell command? (Y)es/(N)o [Yes]:\nis what it asks.`, { state: 'running' }],
  [
    `${TURN}ls\nRun shell command? (Y)es/(N)o/(D)on't ask again [Yes]: `,
    { state: 'permission', reason: 'Run shell command? ls' },
  ],
])('screen %#', (screen, expected) => {
  expect(readScreen(screen)).toMatchObject(expected);
});

test('starting up is not a turn', () => {
  expect(readScreen('Aider v0.86.2\nModel: gpt-4o')).toBeUndefined();
});

async function startStandIn(...flags) {
  const box = await workplace();
  box.write(join(box.bin, 'aider'), STAND_IN);
  const { pane } = JSON.parse(
    await box.ad('new', 'one', '-d', '--json', '--no-skill', '-a', 'aider', ...flags),
  );
  const becomes = (expected) => expect.poll(() => box.row('one')).toMatchObject(expected);
  return { box, pane, becomes, heard: () => box.read(join(box.home, 'heard')) };
}

test('a first prompt is loaded, and confirmations are answered only on purpose', async () => {
  const { box, becomes, heard } = await startStandIn('-p', 'use the\nshell');
  await becomes({ state: 'permission', reason: 'Run shell command? touch made' });
  expect((await box.tryAd('send', 'one', 'yes')).exitCode).toBe(1);
  await box.ad('approve', 'one');
  await becomes({ state: 'idle_prompt' });
  await box.ad('send', 'one', 'shell again');
  await becomes({ state: 'permission' });
  await box.ad('reject', 'one');
  await expect.poll(heard).toBe('/code use the shell\nanswer y\nshell again\nanswer n\n');
});

test('a turn is awaited, another is interrupted, and a draft is left alone', async () => {
  const { box, pane, becomes, heard } = await startStandIn();
  await becomes({ state: 'idle_prompt', unread: false });
  await box.ad('send', 'one', '--wait', 'hello');
  await box.ad('send', 'one', 'hang');
  await becomes({ state: 'running' });
  expect((await box.tryAd('send', 'one', 'y')).exitCode).toBe(1);
  await box.ad('stop', 'one', '--turn');
  await becomes({ state: 'idle_prompt', reason: 'interrupted' });
  await box.tmux('send-keys', '-t', pane, '-l', 'half a thought');
  await expect.poll(() => box.screen(pane)).toContain('half a thought');
  expect((await box.tryAd('send', 'one', 'more')).exitCode).toBe(1);
  expect(heard()).toBe('hello\nhang\n');
});

test("a resumed session restores its history and still runs git's hooks", async () => {
  const { box, becomes } = await startStandIn();
  await becomes({ state: 'idle_prompt' });
  await box.ad('send', 'one', '--wait', 'hello');
  await box.ad('stop', 'one');
  await box.ad('resume', 'one');
  await expect
    .poll(() => box.read(join(box.home, 'arguments')))
    .toMatch(/--git-commit-verify.*--restore-chat-history/s);
});

test('text starts no shell, and only a whole command name is a command', async () => {
  const { box, becomes, heard } = await startStandIn();
  await becomes({ state: 'idle_prompt' });
  for (const text of ['!touch ran', '/re run it', '/tokens']) await box.ad('send', 'one', '--wait', text);
  expect(heard()).toBe(' !touch ran\n /re run it\n/tokens\n');
});
