import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FIELDS } from '../../src/github/answers.ts';
import usage from '../support/gh-usage.json';
import { emptySandbox } from '../support/setup.ts';

const folder = process.env.AD_TEST_GH;

// Help is all that the real gh is asked for, so it needs no account and contacts no host.
test.for(Object.entries(usage.flags))(
  'the real gh pr %s takes what the stand-in takes',
  async ([verb, flags], { skip }) => {
    skip(!folder && !process.env.AD_TEST_NO_SKIPS, 'Set AD_TEST_GH to a folder that holds gh.');
    expect(folder, 'AD_TEST_GH').toBeTruthy();
    const env = { GH_NO_UPDATE_NOTIFIER: '1', GH_TELEMETRY: 'false', DO_NOT_TRACK: '1' };
    const help = await emptySandbox().must(join(folder, 'gh'), ['pr', verb, '--help'], { env });
    for (const [flag, type] of Object.entries(flags))
      expect(help).toMatch(new RegExp(`^ +(-\\w, )?--${flag} ${type === 'string' ? '\\w' : ' '}`, 'm'));
    if (!('json' in flags)) return;
    const fields = help
      .split('JSON FIELDS')[1]
      .trim()
      .split('\n\n')[0]
      .split(/[,\s]+/);
    expect(fields).toEqual(expect.arrayContaining([...usage.fields, ...FIELDS.split(',')]));
  },
);
