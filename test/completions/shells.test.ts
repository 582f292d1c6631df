import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findProgram } from '../../src/host/programs.ts';
import { Sandbox } from '../support/sandbox.ts';
import { shellTask } from '../support/setup.ts';
import { openTerminal } from '../support/terminal.ts';

const ODD = `odd $(touch ran) 'it' "is": a\\b!`;
const BASH_COMPLETION = '/usr/share/bash-completion/bash_completion';
const BASH = ['bash', '--norc', '--noprofile'];
const [ZSH, FISH] = [['zsh', '-f'], ['fish']];
const COMPINIT = 'autoload compinit; compinit -u -D';

// After the set-up, ad is a function that prints its arguments unless it is asked to complete.
const RECORDER = `ad() { if [ "$1" = complete ]; then command ad "$@"; else printf '<%s>' "$@"; echo; fi; }`;
const FISH_RECORDER = `function ad; if [ "$argv[1]" = complete ]; command ad $argv; else; printf '<%s>' $argv; echo; end; end`;

const SETUPS = [
  { name: 'bash', shell: BASH, setUp: '. ~/ad.bash' },
  {
    name: 'bash with bash-completion',
    shell: BASH,
    setUp: `. ${BASH_COMPLETION}; . ~/ad.bash`,
    needs: BASH_COMPLETION,
  },
  { name: 'zsh without compinit', shell: ZSH, setUp: '. ~/ad.zsh' },
  { name: 'zsh before compinit', shell: ZSH, setUp: `. ~/ad.zsh; ${COMPINIT}` },
  { name: 'zsh after compinit', shell: ZSH, setUp: `${COMPINIT}; . ~/ad.zsh`, describes: true },
  { name: 'zsh autoloaded', shell: ZSH, setUp: `fpath=(~/functions $fpath); ${COMPINIT}`, describes: true },
  { name: 'fish', shell: FISH, setUp: 'source ~/ad.fish', describes: true },
];

/** What is typed, and the arguments that the command then gets. */
const CASES = [
  ['mer\t--strategy=sq\tgrö\t', 'merge', '--strategy=squash', 'größe'],
  ['open odd\t', 'open', ODD],
  ["open 'odd $\t", 'open', ODD],
  ['open "odd\t', 'open', ODD],
  [
    'new --prompt-file=REA\t--prompt-file REA\t',
    'new',
    '--prompt-file=README.md',
    '--prompt-file',
    'README.md',
  ],
  ['run -- notify-se\t', 'run', '--', 'notify-send'],
  ['claim fol\t', 'claim', expect.stringMatching(/^folder\/?$/)],
];

let box;
beforeAll(async () => {
  box = new Sandbox();
  await box.initRepo({ 'folder/file': '' });
  await box.enterTmux();
  await shellTask(box, 'größe');
  const session = {
    session_id: 'odd-one',
    name: ODD,
    state: 'question',
    updated_at: new Date().toISOString(),
  };
  box.write(join(box.state, 'agents/odd-one.json'), JSON.stringify(session));
  for (const shell of ['bash', 'zsh', 'fish'])
    box.write(join(box.home, `ad.${shell}`), await box.ad('completions', shell));
  box.write(join(box.home, 'functions/_ad'), box.read(join(box.home, 'ad.zsh')));
  // With this folder there, fish does not go through the machine's manual pages.
  box.write(join(box.home, '.local/share/fish/generated_completions/none'), '');
  box.write(join(box.home, '.cache/fish/generated_completions/none'), '');
});
afterAll(() => box.dispose());

test.for(SETUPS)('Tab in $name', async ({ shell, setUp, needs = shell[0], describes }, { skip }) => {
  const program = findProgram(shell[0]);
  if (!program || !(needs === shell[0] || existsSync(needs))) {
    if (process.env.AD_TEST_NO_SKIPS) throw new Error(`${needs} is not installed`);
    skip(`${needs} is not installed`);
  }
  const terminal = await openTerminal(box, [program, ...shell.slice(1)], { columns: 200, lines: 60 });
  const printed = async () => (await terminal.screen()).split('\n').filter((line) => /^<.*>$/.test(line));
  await terminal.type(`${setUp}; ${shell === FISH ? FISH_RECORDER : RECORDER}; ad ready\n`);
  await expect.poll(printed).toEqual(['<ready>']);

  for (const [index, [typed, ...args]] of CASES.entries()) {
    await terminal.type(`ad ${typed}\n`);
    await expect
      .poll(async () => (await printed())[index + 1]?.slice(1, -1).split('><'), { message: typed })
      .toEqual(args);
  }
  expect(existsSync(join(box.repo, 'ran'))).toBe(false);

  if (!describes) return;
  await terminal.type('ad open \t');
  await expect.poll(terminal.screen).toMatch(/größe +(-- |\()idle/);
});
