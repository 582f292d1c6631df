import { expect, test } from 'vitest';
import { endOfLimit } from '../../src/agents/usage-limit.ts';
import { onBehalfOf } from '../../src/host/caller.ts';
import { itemsIn, sortByHistory } from '../../src/tasks/queue/list.ts';
import { contextIn } from '../support/context.ts';
import { emptySandbox } from '../support/setup.ts';

const open = (text) => itemsIn(text, 'todo.md').flatMap(({ isDone, prompt }) => (isDone ? [] : prompt));

test.each([
  ['dashes', '- one\n- two'],
  ['stars, with blank lines', '* one\n\n\n* two\n'],
  ['numbers', '1. one\n1) two'],
  [
    'tick boxes',
    '- [ ] one\n- [x] done\n- [X] done\n- [] two\n- [ x] done\n- ~~dropped~~\n- ~~x~~ (no need)\n- ✅ done\n- [ ]\n',
  ],
  ['headings and prose', '# Today\nSome words.\n- one\n\n## Later\n\n+ two\n\nThat is all.'],
  [
    'front matter, code and comments',
    '---\ntags:\n- no\n---\n- one\n\n```\n- no\n```\n<!--\n- no\n-->\n\n> - no\n\n- two',
  ],
  ['bullets from a word processor', '• one\n-\u00a0two'],
  ['boxes with no blank before them', '-[ ] one\n-[x] done\n-[ ] two'],
  ['boxes with a stray blank', '- [ ] one\n - [ ] two\n- [x]done'],
  ['a group that is finished', '- Old\n  - [x] part\n- one\n- two'],
  ['items far in under a later heading', '- one\n\n## Later\n\n\t- two\n\t- [x] done\n\n# Code\n\n    ls -l'],
  ['items far in under a label', 'Today:\n\n    1. one\n    2. two'],
  ['lines that were copied with their colours', '\x1b[32m- one\x1b[0m\n- two'],
  ['boxes with no bullet', '- one\n[x] done\n[ ] two'],
  ['all indented', '  - one\n  - two'],
  ['a ticked item with open parts', '- [x] done\n  - [ ] part\n- one\n- two'],
])('a list of %s has two open items', (_, text) => {
  expect(open(text)).toEqual(['one', 'two']);
});

test.each([
  ['as Markdown wants', '- one\n  more\n  - part\n- two', /^one\nmore\n- part$/],
  ['by too little under a number', '1. one\n  - part\n  - other\n2. two', /^one\n- part\n- other$/],
  ['by one blank', '- one\n - part\n- two', /^one\n- part$/],
  ['by a tab', '- one\n\t- part\n- two', /^one\n\s*- part$/],
  ['after a blank line', '10. one\n\n  more\n\n11. two', /^one\n+more$/],
  ['not at all, in a fence', '- one\n```\n- flag\n```\n- two', /^one\n```\n- flag\n```$/],
  ['around code', '- [ ] one\n  ```sh\n  - flag\n  ```\n- [ ] two', /^one\n```sh\n- flag\n```$/],
])('what is indented %s belongs to its item', (_, text, first) => {
  expect(open(text)).toEqual([expect.stringMatching(first), 'two']);
});

test('an item stays the same when it moves or gains details, and a namesake is another', () => {
  const added = (before, now) => {
    const queued = itemsIn(before, 'todo.md').map(({ key }) => key);
    return onBehalfOf(
      contextIn(emptySandbox()),
      () => sortByHistory(itemsIn(now, 'todo.md'), queued).fresh,
    ).map(({ prompt }) => prompt);
  };
  expect(added('- Add **tests**', '# New\n1. other\n2. [ ] Add [tests](x.md)\n   for the form')).toEqual([
    'other',
  ]);
  expect(added('- Add tests', '- Add tests:\n  for the form')).toEqual([]);
  expect(added('- Add tests', '- Add tests\n- Add tests')).toEqual(['Add tests']);
  expect(added('- Add tests\n  API', '- Add tests\n  UI\n- Add tests\n  API')).toEqual(['Add tests\nUI']);
});

test('words after struck text may be a remark or a correction, and those before it make an open item', () => {
  const items = itemsIn(
    '- [ ] ~~Drop it~~ not needed\n- Use ~~moment~~ date-fns\n- <del>Gone</del>',
    'todo.md',
  );
  expect(items).toMatchObject([{ isDone: true, mayBeCorrected: true }, { isDone: false }, { isDone: true }]);
});

const NOW = Date.parse('2027-03-13T22:10:30Z');

test.each([
  ["You've hit your 5-hour limit · resets 5:23am (UTC)", '2027-03-14T05:24'],
  ["You've hit your limit · resets 11pm (UTC)", '2027-03-13T23:01'],
  ["You've hit your limit · resets 12am (Asia/Kolkata)", '2027-03-14T18:31'],
  // The clocks there go forward in between.
  ["You've hit your weekly limit · resets Mar 15, 9am (America/New_York)", '2027-03-15T13:01'],
  ["You've hit your weekly limit · resets Jan 2 at 9:30am (UTC)", '2028-01-02T09:31'],
  ["You've hit your limit · resets 10:08pm (UTC)", '2027-03-13T22:11'],
])('"%s" ends at %s', (message, end) => {
  expect(new Date(endOfLimit(message, NOW)).toISOString().slice(0, 16)).toBe(end);
});

test('a time with no zone is local, and other errors are no limit', () => {
  const said = `You've hit your usage limit. ${'Upgrade to Pro, or '.repeat(9)}try again at Mar 20th, 2027 5:23 PM.`;
  expect(endOfLimit(said, NOW)).toBe(new Date(2027, 2, 20, 17, 24).getTime());
  expect(endOfLimit('API Error: 429 rate limit exceeded, try again at some time', NOW)).toBeUndefined();
});

test('an item that has gained parts since it was queued is told apart from one that has not', () => {
  const queued = itemsIn('- Docs\n  - [ ] one\n- Same', 'todo.md').map(({ key }) => key);
  const now = itemsIn('- Docs\n  - [x] one\n  - [ ] two\n- Same', 'todo.md');
  const sorted = onBehalfOf(contextIn(emptySandbox()), () => sortByHistory(now, queued));
  expect(sorted).toMatchObject({ fresh: [], edited: [{ title: 'Docs' }] });
});
