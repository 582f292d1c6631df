import { join } from 'node:path';
import { expect, test } from 'vitest';
import { review } from '../../src/app/review.ts';
import { contextIn } from '../support/context.ts';
import { eventually, sh, subjects, taskWith } from '../support/landing.ts';
import { heard, installMender, menderTask } from '../support/mender.ts';
import { workplace } from '../support/setup.ts';
import { attach, openTerminal } from '../support/terminal.ts';
import { numbers, taskWithTurns } from '../support/turns.ts';

async function reviewing(box, options) {
  const terminal = await openTerminal(box, ['ad', 'review', 'a'], { columns: 80, lines: 24, ...options });
  const sees = (wanted, ...flags) => expect.poll(() => terminal.screen(...flags)).toMatch(wanted);
  await sees('reviewed');
  return { ...terminal, sees };
}

test('two rounds at 80 by 24: comment, mark, send, see only what is new, and land', async () => {
  const box = await workplace({ one: numbers(40), two: numbers(3) });
  box.settings(installMender(box, 'true'));
  const a = await menderTask(box, 'a');
  await sh(box, a, 'sed -i 20,21s/line/row/ one && sed -i 2d two');
  const { press, type, sees, screen } = await reviewing(box);
  await sees(/M one +\+2 -2\n.*M two +-1\n[^$]*16 unchanged lines/);
  await press('j', 'j', 'v', 'j', 'c');
  await sees('Comment on lines 20-21');
  await type('Wy rows?');
  await press('C-a', 'Right', 'h', 'C-e', 'C-j', 'é', 'Enter');
  await sees(/21 \+ row 21\n.*you · lines 20-21 · not sent\n.*Why rows\?\n.*é/);
  await press('r', 'c', 'Keep', 'Enter', 'r', 'r');
  await sees('s sends 2 comments');
  await press('s');
  await sees('Sent 2 comments');
  expect(heard(box)).toContain(
    '> row 20\n> row 21\nWhy rows?\né\n\n2. two:2 (on lines that you removed)\n> line 2\nKeep',
  );

  await box.commit(a, { one: `top\n${box.read(join(a, 'one'))}` }, 'feat: rows');
  await sees('1/2 reviewed');
  await press('Left');
  await sees(/one since your review[^$]*1 \+ top[^$]*lines 21-22 · sent/);
  expect(await screen()).not.toMatch(/- line 20/);
  // What changes under the reader is not marked unseen.
  await box.commit(a, { one: `${box.read(join(a, 'one'))}end\n` }, 'feat: end');
  await sees('changed: Ctrl-L');
  await press('r');
  await sees(/\+ end.*changed while you were reading/s);
  await press('m');
  await sees('Land a on main, with 1 file unreviewed?');
  await box.commit(a, { late: '' }, 'feat: late');
  await press('y');
  await sees('with 2 files unreviewed?');
  await press('y');
  await eventually(() => subjects(box, 'main')).toContain('feat: end');
  await press('q');
  await sees('[exit 0]');
});

test('odd files look right, stay text, and can be searched, side by side too', async () => {
  const files = {
    '.gitattributes': 'crlf -diff\n',
    'b.js': 'const old = "x";\n',
    crlf: 'a\r\nb\r\n',
    from: numbers(30),
    'yarn.lock': 'one\n',
  };
  const box = await workplace(files);
  const changes = {
    'a\x1b[2J': '日本語\t\x1b]0;title\x07\u202e\u{e0041}\n',
    'b.js': 'const now = "x";\n',
    binary: '\0\0',
    crlf: 'a\r\nB\r\n',
    'yarn.lock': 'two\n',
  };
  await sh(box, await taskWith(box, 'a', changes), 'git mv from to');
  const { press, sees, screen, resize, tmux } = await reviewing(box);
  await sees(/a␛\[2J new[^$]*日本語 ␛\]0;title␇<U\+202E><U\+E0041>/);
  expect(await tmux('display', '-p', '#{pane_title}')).not.toBe('title');
  await press('l');
  await sees(/\[35mconst.*\[7m.*now/, '-e');
  await press('l');
  await sees('A binary file: 2 bytes');
  await press('l');
  await sees(/crlf CRLF[^␍]*\+ B\n/);
  await press('/', 'line 17', 'Enter');
  await sees(/to renamed from from[^$]*▌17 17 +line 17/);
  await press('Escape');
  await sees('n change');
  await press('l');
  await sees('A generated file');
  await press('Enter');
  await resize(200, 50);
  await sees(/│. 1 - one +│ 1 \+ two/);
  await resize(30, 8);
  await sees(/- one\n.*\+ two/);
  expect((await screen()).split('\n')).toHaveLength(8);
});

test('the mouse picks and drags, the editor opens at the line, and a dropped comment comes back', async () => {
  const box = await workplace();
  await taskWith(box, 'a', { one: '1\n', two: numbers(9) });
  box.write(join(box.bin, 'vim'), '#!/bin/sh\necho "opened at $1" >>"$2"\n');
  const { press, type, sees } = await reviewing(box, { env: { EDITOR: 'vim' } });
  await type('\x1b[<0;9;3M\x1b[<0;9;3m\x1b[<0;20;6M\x1b[<32;20;8M\x1b[<0;20;8m');
  await press('c', 'These', 'Enter', 'C', 'x');
  await sees('Dropped');
  await press('u', 'e');
  await sees(/lines 2-4[^$]*\+ opened at \+4/);
  expect((await review(contextIn(box), { ref: 'a' })).comments).toMatchObject([
    { path: 'two', line: 2, end_line: 4 },
  ]);
});

test('from the picker it shows each turn, goes on to the next task, and comes back', async () => {
  const { box, turn } = await taskWithTurns();
  await turn('echo early >first');
  await turn('echo late >second');
  await taskWith(box, 'b', { other: 'theirs\n' });
  await box.ad('tmux');
  const terminal = await attach(box, { columns: 80, lines: 24 });
  const sees = (wanted) => expect.poll(() => terminal.screen()).toMatch(wanted);
  const popup = box.tryAd('pick');
  await sees('v review');
  await terminal.press('v');
  await sees('0/2 reviewed');
  await terminal.press('t', 't');
  await sees(/turn 2[^$]*\+ late/);
  await terminal.press('<');
  await sees(/turn 1[^$]*\+ early/);
  await terminal.press('Tab');
  await sees('+ theirs');
  await terminal.press('q');
  await sees('waiting for you');
  await terminal.press('q');
  await popup;
});

test('a file that has grown too large is shown as left out, and not as git has it', async () => {
  const box = await workplace();
  const a = await taskWith(box, 'a', { 'data.csv': 'one\n' });
  await box.ad('review', 'a', '--done');
  await sh(box, a, 'head -c 21000000 /dev/zero >>data.csv');
  const { press, sees } = await reviewing(box);
  await sees(/data\.csv +left out[^$]*larger than 20 MB/);
  await press('m');
  await sees('with 1 file left out');
});

test('a diff driver hides no line of a text file, and makes a binary one readable', async () => {
  const box = await workplace({ '.gitattributes': '*.x diff=x\n', 'a.x': 'kept\n# old\n', 'b.x': '\0one\n' });
  await box.git('config', 'diff.x.textconv', "sed '/^#/d; s/\\x00//'");
  await taskWith(box, 'a', { 'a.x': 'kept\n# new\n', 'b.x': '\0two\n' });
  const { press, sees } = await reviewing(box);
  await sees(/2 \+ # new/);
  await press('Right');
  await sees(/1 \+ two/);
});
