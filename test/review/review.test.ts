import { join } from 'node:path';
import { expect, test } from 'vitest';
import { comment } from '../../src/app/comment.ts';
import { changedFiles } from '../../src/app/diff.ts';
import { markAllReviewed, review } from '../../src/app/review.ts';
import { sync } from '../../src/app/sync.ts';
import { positionIn } from '../../src/tasks/review/position.ts';
import { contextIn } from '../support/context.ts';
import { eventually, sh, taskWith } from '../support/landing.ts';
import { heard, installMender, menderTask } from '../support/mender.ts';
import { workplace } from '../support/setup.ts';
import { numbers } from '../support/turns.ts';
import { withWorker } from '../support/worker.ts';

const reviewOf = (box) => review(contextIn(box), { ref: 'a' });

test('what is unreviewed changes with the files, and not with commits, a rebase or git gc', async () => {
  const box = await workplace({ file: numbers(20), moved: numbers(30) });
  const a = await taskWith(box, 'a');
  const unreviewed = async () =>
    (await changedFiles(contextIn(box), { ref: 'a', unreviewed: true })).map(
      ({ path, added }) => `${path} +${added}`,
    );
  await sh(box, a, 'sed -i 1s/line/ours/ file moved && echo new >new');
  expect(await unreviewed()).toEqual(['file +1', 'moved +1', 'new +1']);
  await markAllReviewed(contextIn(box), { ref: 'a' });
  await box.commit(a, {}, 'feat: ours');
  await sh(
    box,
    box.repo,
    'sed -i 20s/line/theirs/ file && git mv moved renamed && git commit -qam "feat: theirs"',
  );
  await sync(contextIn(box), {});
  await sh(box, a, 'git reflog expire --expire=now --all && git gc -q --prune=now');
  expect(await unreviewed()).toEqual([]);
  await sh(box, a, 'sed -i 5s/line/again/ file && rm new');
  expect(await unreviewed()).toEqual(['file +1', 'new +0']);
  expect((await reviewOf(box)).files).toEqual([
    { path: 'file', added: 2, removed: 2, reviewed: false },
    { path: 'new', added: 0, removed: 0, reviewed: false },
    { path: 'renamed', added: 1, removed: 1, reviewed: true },
  ]);
});

test.each([
  ['an edit', 'sed -i 19s/line/theirs/ file', 'git checkout -q --ours file', /-ours 2\n[\s\S]*-ours 19\n/],
  ["the base's deletion", 'git rm -q file', 'git add file', /-<<<<<<< the base and the task/],
])(
  'what is given up in a conflict with %s shows as unreviewed, and in its turn',
  async (_, theirs, settle, shown) => {
    const box = await workplace({ file: numbers(20) });
    const a = await taskWith(box, 'a', { other: '' });
    await sh(box, a, "sed -i '2s/line/ours/;19s/line/ours/' file && git commit -qa --amend --no-edit");
    await markAllReviewed(contextIn(box), { ref: 'a' });
    await sh(box, box.repo, `${theirs} && git commit -qam "feat: theirs"`);
    await box.ad(
      'send',
      'a',
      `git rebase main; ${settle}; git add -A; GIT_EDITOR=: git rebase --continue`,
      '--wait',
    );
    expect(await box.ad('diff', 'a', '--unreviewed')).toMatch(shown);
    expect(await box.ad('diff', 'a', '--turn', 'last')).toMatch(shown);
    await markAllReviewed(contextIn(box), { ref: 'a' });
    expect(await box.ad('diff', 'a', '--unreviewed')).toBe('');
  },
);

test("ad diff of two tasks leads from one's files to the other's", async () => {
  const box = await workplace();
  await taskWith(box, 'a', { file: 'a\n' });
  box.write(join(await taskWith(box, 'b'), 'file'), 'b\n');
  expect(await box.ad('diff', 'a', 'b')).toMatch(/\n-a\n\+b$/);
  expect(await box.tryAd('diff', 'a', 'b', '--unreviewed')).toMatchObject({ exitCode: 2 });
});

test.each([
  ['lines above it', 'x y a b c d', 2, 2, [4, 4, false]],
  ['its own edit', 'a B c d', 2, 2, [2, 2, true]],
  ['a move', 'b c d a', 1, 1, [4, 4, false]],
  ['a line inside its range', 'a b x c d', 2, 3, [2, 4, true]],
  ['the end of the file going', 'a', 4, 4, [1, 1, true]],
  ['new indentation', 'x \ta \tb', 2, 2, [3, 3, false]],
])('a comment follows %s', (_, now, line, end_line, expected) => {
  const found = positionIn({ source: 'a\r\nb\r\nc\r\nd\r\n', line, end_line }, now.split(' '));
  expect([found.line, found.end_line, found.outdated]).toEqual(expected);
});

test('comments follow a renamed file, go as one message with their lines, and go once', async () => {
  const box = await workplace();
  box.settings(installMender(box, 'true'));
  const a = await menderTask(box, 'a');
  box.write(join(a, 'src/file'), numbers(9));
  await box.ad('comment', 'a', 'src/file:2-3', 'Too', 'long');
  await box.must('ad', ['comment', 'a', 'file:9', '-'], {
    cwd: join(a, 'src'),
    input: 'Why $(this)?\n\x1b[201~Say.',
  });
  const { id } = JSON.parse(await box.ad('comment', 'a', 'src/file:1', 'Never mind', '--json'));
  await sh(box, a, '(echo top; cat src/file) >other && rm src/file');
  const { comments } = JSON.parse(await box.ad('review', 'a', '--drop', id, '--send', '--json'));
  expect(comments).toMatchObject([
    { path: 'other', line: 3, end_line: 4, text: 'Too long', author: 'user', sent: true },
    { path: 'other', line: 10, sent: true },
  ]);
  expect(heard(box)).toContain(
    '1. other:3-4\n> line 2\n> line 3\nToo long\n\n2. other:10\n> line 9\nWhy $(this)?\nSay.',
  );
  expect(await box.ad('review', 'a', '--send')).toBe('a has no unsent comment.');
});

test('a bad comment is refused, and one that cannot be sent is kept', async () => {
  const box = await workplace({ binary: '\0' });
  await taskWith(box, 'a');
  const note = (place, text = 'No') =>
    comment(contextIn(box), { ref: 'a', place, text }).catch(({ message }) => message);
  expect(
    await Promise.all(
      ['README.md', 'README.md:3-2', 'README.md:2', 'lost:1', '../../../app/README.md:1', 'binary:1'].map(
        (place) => note(place),
      ),
    ),
  ).toEqual(
    ['is no place', 'is no place', 'has only 1 line', 'has no file', 'has no file', 'no text file'].map(
      (text) => expect.stringContaining(text),
    ),
  );
  await note('README.md:1', 'touch ran');
  expect(await box.tryAd('review', 'a', '--send')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('are kept'),
  });
  expect((await reviewOf(box)).comments).toMatchObject([{ text: 'touch ran', sent: false }]);
});

test('a second agent reads a copy, and whatever it does there stays there', async () => {
  const box = await workplace();
  const a = await taskWith(box, 'a', { file: 'one\n' });
  box.write(join(a, 'draft'), 'draft\n');
  await sh(box, a, 'ln -s "$PWD/file" link');
  box.settings('[agents.critic]\ncommand = "critic"\n');
  box.write(
    join(box.bin, 'critic'),
    `#!/bin/sh
ad comment "$(echo "$1" | sed -n 's/^.*ad comment \\([^ ]*\\).*/\\1/p')" "$PWD/draft:1" "Saw $(git diff --name-only HEAD~ | xargs)" >/dev/null
echo ruined >link; echo ruined >file && git commit -qam ruin && git branch stray && echo 'It is fine.'
`,
  );
  const before = await sh(box, a, 'git status --short; git for-each-ref; cat file');
  expect(JSON.parse(await box.ad('review', 'a', '--by', 'critic', '--json'))).toMatchObject({
    comments: [{ path: 'draft', line: 1, text: 'Saw draft file link', author: 'critic', sent: false }],
    reply: 'It is fine.',
  });
  expect(await sh(box, a, 'git status --short; git for-each-ref; cat file')).toBe(before);
  expect(await box.tryAd('review', 'a', '--by', 'shell')).toMatchObject({ exitCode: 1 });
});

test('ad diff names a nested repository, whose files it cannot show', async () => {
  const box = await workplace();
  await sh(box, await taskWith(box, 'a'), 'git init -q pkg && echo >pkg/index.js');
  expect((await box.tryAd('diff', 'a')).stderr).toContain('Left out: pkg (a repository of its own)');
});

test('no setting hides a submodule that has moved', async () => {
  const box = await workplace();
  await sh(
    box,
    await taskWith(box, 'a'),
    'mkdir sub && git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),sub"',
  );
  await box.git('config', 'diff.ignoreSubmodules', 'all');
  expect(await box.ad('diff', 'a', '--unreviewed')).toContain('+Subproject commit');
});

test('a comment follows the rename of a file with short lines, from the base or new', async () => {
  const box = await workplace({ old: '1\n2\n' });
  const a = await taskWith(box, 'a', { new: 'a\nb\n' });
  for (const place of ['new:2', 'old:2']) await comment(contextIn(box), { ref: 'a', place, text: 'Why' });
  await sh(box, a, 'mv old older && mv new newer');
  expect((await reviewOf(box)).comments).toMatchObject(
    ['newer', 'older'].map((path) => ({ path, line: 2, outdated: false })),
  );
});

test('a comment goes along when two like functions change places, and says so if that is in doubt', () => {
  const body = (name, first = 'row = 1') => [
    `function ${name}() {`,
    first,
    'if (!row) {',
    'return null',
    '}',
    '}',
  ];
  const comment = { path: 'a', line: 4, end_line: 4, source: [...body('user'), ...body('order')].join('\n') };
  expect(positionIn(comment, [...body('order'), ...body('user')])).toMatchObject({
    line: 10,
    outdated: false,
  });
  const { line, outdated } = positionIn(comment, [...body('order'), ...body('user', 'row = 2')]);
  expect(line === 10 || outdated).toBe(true);
});

test('a file that git refuses to add hides nothing, and keeps no turn from being rewound', async () => {
  const box = await workplace({
    '.gitattributes': '*.ps1 text working-tree-encoding=UTF-16\n*.csv text eol=lf\n',
  });
  await box.git('config', 'core.safecrlf', 'true');
  const a = await taskWith(box, 'a');
  await box.ad('send', 'a', '--wait', `echo more >>README.md; echo plain >s.ps1; printf 'a\\r\\n' >d.csv`);
  expect((await reviewOf(box)).files.map(({ path }) => path)).toEqual(['README.md', 'd.csv', 's.ps1']);
  await box.ad('rewind', 'a');
  expect(await box.git('-C', a, 'status', '--short')).toBe('');
  await box.ad('rewind', 'a', '--undo');
  expect([box.read(join(a, 's.ps1')), box.read(join(a, 'd.csv'))]).toEqual(['plain\n', 'a\r\n']);
});

test.each([
  [
    'a new function has its old line',
    'def a():| return True',
    2,
    'def a():| return x||def b():| return True',
    [2, true],
  ],
  [
    'a new function above has its twin',
    '@guard|def a():| x',
    1,
    '@guard|def b():| y||@guard|def a():| x',
    [5, false],
  ],
  ['another takes its place', 'def a():| if x:|  return', 3, 'def b():| if x:|  return', [3, true]],
  ['it is wrapped', 'def a():| return', 2, 'def a():| if x:|  return', [3, false]],
])('a comment stays with its function when %s', (_, before, line, now, expected) => {
  const found = positionIn({ source: before.replaceAll('|', '\n'), line, end_line: line }, now.split('|'));
  expect([found.line, found.outdated]).toEqual(expected);
});

test('comments that wait for a busy agent are unsent again if it is ended', async () => {
  const { box, hold } = await withWorker();
  hold('a');
  await box.ad('new', 'a', '-d', '-p', 'true');
  await eventually(() => box.row('a')).toMatchObject({ state: 'running', reason: null });
  await box.ad('comment', 'a', 'README.md:1', 'Mend this');
  await box.ad('review', 'a', '--send');
  expect((await reviewOf(box)).comments).toMatchObject([{ sent: true }]);
  await box.ad('stop', 'a');
  await eventually(async () => (await reviewOf(box)).comments).toMatchObject([{ sent: false }]);
});

test('a committed change that only the files undo is named', async () => {
  const box = await workplace();
  const a = await taskWith(box, 'a', { 'README.md': 'debug\n' });
  box.write(join(a, 'README.md'), 'app\n');
  expect(await reviewOf(box)).toMatchObject({ files: [], skipped: [{ path: 'README.md' }] });
});
