import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { withoutCodeBlocks } from '../support/command-lines.ts';
import { ROOT } from '../support/sandbox.ts';
import { PAGES, readPage } from './pages.ts';

/** As GitHub makes them from headings. */
function anchorsOf(page) {
  const headings = withoutCodeBlocks(readPage(page)).match(/(?<=^#+ ).+/gm) ?? [];
  const slugs = headings.map((text) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const before = slugs.slice(0, index).filter((each) => each === slug).length;
    return before > 0 ? `${slug}-${before}` : slug;
  });
}

function brokenLinks(page, markdown = readPage(page)) {
  const prose = withoutCodeBlocks(markdown).replace(/`[^`\n]*`/g, '');
  const links = prose.match(/(?<=\]\(|(?:src|href)=")[^\s)"]+/g) ?? [];
  return links
    .filter((link) => !/^[a-z]+:/.test(link))
    .filter((link) => {
      const [path, anchor] = link.split('#');
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
}

test.each(PAGES)('every relative link in %s leads somewhere', (page) => {
  expect(brokenLinks(page)).toEqual([]);
});

test('the check tells a missing file or heading from one that is there', () => {
  const sound = '[a](commands.md#ad-ls) [b](#states) [c](../LICENSE) [d](https://example.com/gone)';
  expect(brokenLinks('docs/picker.md', `${sound} [e](gone.md) [f](tasks.md#gone) ![g](gone.svg)`)).toEqual([
    'gone.md',
    'tasks.md#gone',
    'gone.svg',
  ]);
});
