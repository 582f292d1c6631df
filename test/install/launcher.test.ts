import { chmodSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { fillScript } from '../../src/store/template.ts';
import { emptySandbox } from '../support/setup.ts';

const ENTRY = 'lib/node_modules/agent-dashboard/bin/ad.cjs';

/** Runs a launcher that was written for this Node and entry, both relative to HOME. */
function launch(box, node, entry) {
  const values = { STATE: box.state, NODE: join(box.home, node), ENTRY: join(box.home, entry) };
  return box.run(box.write(join(box.state, 'bin/ad'), fillScript('launcher.sh', values)), ['--version']);
}

/** A node that prints its own path and its script's, and that script. */
function place(box, node, entry) {
  box.write(join(box.home, node), '#!/bin/sh\necho "${0#$HOME/} ${1#$HOME/}"\n');
  return box.write(join(box.home, entry), '');
}

test.each([
  ['nvm', '.nvm/versions/node/v#'],
  ['fnm', '.local/share/fnm/node-versions/v#/installation'],
  ['asdf and mise', '.asdf/installs/nodejs/#'],
])('among the versions of %s, it takes the last that ad was installed in', async (_, layout) => {
  const box = emptySandbox();
  const under = (number) => ['bin/node', ENTRY].map((file) => join(layout.replace('#', number), file));
  place(box, ...under('22.1.0'));
  for (const earlier of ['21.0.0', '24.0.0']) utimesSync(place(box, ...under(earlier)), 1, 1);
  expect((await launch(box, ...under('20.19.0'))).stdout).toBe(under('22.1.0').join(' '));
});

test('where only Node has moved, as with Homebrew, it finds the new one', async () => {
  const box = emptySandbox();
  place(box, 'Cellar/node/24.1.0/bin/node', ENTRY);
  const { stdout } = await launch(box, 'Cellar/node/22.0.0/bin/node', ENTRY);
  expect(stdout).toBe(`Cellar/node/24.1.0/bin/node ${ENTRY}`);
});

test('it takes the ad on PATH rather than one from a folder that everyone can write to', async () => {
  const box = emptySandbox();
  place(box, 'public/22/bin/node', `public/22/${ENTRY}`);
  chmodSync(join(box.home, 'public'), 0o1777);
  expect((await launch(box, 'public/20/bin/node', `public/20/${ENTRY}`)).stdout).toBe(version);
});

test('a Node that lacks what ad needs is refused in words', async () => {
  const box = emptySandbox();
  const older = box.write(join(box.home, 'older.cjs'), 'delete process.getBuiltinModule;');
  expect(await box.run('node', ['--require', older, join(box.bin, 'ad'), 'ls'])).toMatchObject({
    exitCode: 127,
    stderr: expect.stringMatching(/^ad: Node .* will not do\. It needs .*22\.12/),
  });
});
