import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, land, refusal, testedProject } from '../support/landing.ts';

test('paths that hold only for the worktree do not land, and those that hold anywhere do', async () => {
  const { box, a } = await testedProject('true');
  box.write(join(box.home, 'shared/index.js'), '');
  const files = (data, shared) => ({
    'test/a.js': `require('${data}')`,
    'web/go.mod': `replace x => ${shared}`,
    'NOTES.md': a,
  });
  await box.commit(a, files(`${a}/data.json`, '../../../../shared'), 'feat: a');
  expect(await refusal(box, 'a')).toMatch(/its own worktree:\ntest\/a.js: .*\nweb\/go.mod: .*\nWrite/);
  await box.commit(a, files('../data.json', '../lib'), 'fix: paths');
  await land(box, 'a');
});

test('a pre-push hook that waits for ever stops the landing, with what it has said', async () => {
  const { box, a } = await testedProject('true', {}, 'timeout = 3');
  await box.git('clone', '-q', '--bare', '.', '../origin.git');
  await box.git('remote', 'add', 'origin', '../origin.git');
  await box.git('fetch', '-q', 'origin');
  await box.git('branch', '-q', '-u', 'origin/main');
  box.write('.git/hooks/pre-push', '#!/bin/sh\nwhile echo "Say y or n." >&2; do sleep 0.2; done\n');
  await box.commit(a, { a: 'a' }, 'feat: a');
  await box.ad('merge', 'a', '--auto', '--push');
  await eventually(() => box.row('a')).toMatchObject({
    landing: { step: 'stopped', reason: expect.stringMatching(/within 3 seconds\.\nSay y or n/) },
  });
});
