import { expect, test } from 'vitest';
import { openShop } from '../../src/demo/demo.ts';
import { withStage } from '../../src/demo/stage.ts';
import { onBehalfOf } from '../../src/host/caller.ts';
import { codeBlocks } from '../support/command-lines.ts';
import { contextIn } from '../support/context.ts';
import { emptySandbox } from '../support/setup.ts';
import { readPage } from './pages.ts';

const STEPS = codeBlocks(readPage('docs/guide.md'))
  .filter(({ language }) => language === 'console')
  .flatMap(({ code }) => code.split(/^\$ /m).slice(1))
  .map((step) => /(.*)\n([\s\S]*)/.exec(step).slice(1));

/** These only look, so they can wait for the work that goes on meanwhile. */
const LOOKS = /^(ad (status|ls|log|undo --list)|git ls-files)\b/;

/** Less what differs from run to run: hashes, ids, times, sizes, and so the padding and which row is older. */
const steady = (output) =>
  output
    .replace(/^\d+ |\b[0-9a-f]{6,}\b|\b\d+(\.\d+)?(m?s|m| kB)\b|\d\d:\d\d(:\d\d)?|\d{4}-\d\d-\d\d/gm, '_')
    .split('\n')
    .map((line) => line.trim().replace(/ +/g, ' '))
    .filter(Boolean)
    .sort();

test('each command of the guide prints what the guide says', () =>
  onBehalfOf(contextIn(emptySandbox()), () =>
    withStage(async (stage) => {
      await openShop(stage);
      await stage.require('ad', ['tmux']);
      expect(STEPS.length).toBeGreaterThan(20);
      for (const [command, shown] of STEPS) {
        const run = async () => steady(await stage.require('sh', ['-c', command]));
        if (LOOKS.test(command))
          await expect
            .poll(run, { timeout: 120_000, interval: 500, message: command })
            .toEqual(steady(shown));
        else expect(await run(), command).toEqual(steady(shown));
      }
    }),
  ));
