import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cellsOf } from '../../scripts/picture/cells.ts';
import { svgOf } from '../../scripts/picture/svg.ts';
import { ROOT } from '../support/sandbox.ts';
import { emptySandbox } from '../support/setup.ts';
import { readPage } from './pages.ts';

/** What a picture says, less the times and costs, which differ from run to run. */
const wordsOf = (svg) =>
  svg
    .match(/<text .*<\/text>/g)
    .join(' ')
    .replace(/<[^>]+>/g, '')
    .replace(/\b\d+[sm]\b|\$[\d.]+/g, '_');

test('docs/picture.svg says what `npm run picture` would show today', async () => {
  const box = emptySandbox();
  const file = join(box.root, 'picture.svg');
  await box.must(join(ROOT, 'node_modules/.bin/tsx'), [join(ROOT, 'scripts/picture.ts'), file]);
  expect(wordsOf(readPage('docs/picture.svg'))).toBe(wordsOf(box.read(file)));
  expect(wordsOf(box.read(file))).toMatch(/PERMISSION[\s\S]*\[demo\].*login blocked/);
});

test('each character has its own column, colours carry over lines, and borders are lines', () => {
  const svg = svgOf(cellsOf('日<\x1b[1;31m─\n &\x1b[0;7m '), { columns: 4, lines: 2 }, 'a screen');
  expect(svg).toMatch(/translate\(0 15\)" fill="#d7dae0"><text x="22.5">&lt;</);
  expect(svg).toMatch(/<path d="M31.5 10m-4.5 0h9" fill="none" stroke="#e5534b"/);
  expect(svg).toMatch(/translate\(0 35\)" fill="#e5534b" font-weight="bold"><text x="13.5">&amp;</);
  expect(svg).toMatch(/<rect x="18" y="20" width="9" height="20" fill="#d7dae0"/);
});
