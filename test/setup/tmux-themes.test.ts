import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { emptySandbox, workplace } from '../support/setup.ts';
import { filesUnder } from '../support/snapshots.ts';

// Both are a configuration for tmux and, less two columns, a shell script, as those of Oh my tmux! are.
const THEME = `# : << 'EOF'
set-environment -gF TMUX_CONF_LOCAL '#{current_file}.local'
run 'tmux source "$TMUX_CONF_LOCAL"'
run 'cut -c3- ~/.tmux.conf | sh -s _apply_configuration; tmux set -g @code $?'
# EOF
# _apply_configuration() {
#   sleep 1
#   tmux set -g status-right themed
#   grep '^set.*#!important$' "$TMUX_CONF_LOCAL" >~/late || true
#   tmux source ~/late
# }
# "$@"
`;
const OWN = `# : << 'EOF'\nset -g @own 1\n# # /!\\ do not remove the following line\n# EOF\n# "$@"\n`;

test.each(['never set up', 'set up by release 0.2.0'])(
  'a configuration that is also a script stays one, and its theme keeps the segment: %s',
  async (history) => {
    const box = emptySandbox();
    const theme = box.write(join(box.home, '.tmux.conf'), THEME);
    const own = box.write(`${theme}.local`, OWN);
    const before = filesUnder(box.home);
    if (history !== 'never set up') appendFileSync(theme, 'run-shell -b "ad tmux" # Added by ad setup\n');

    await box.ad('setup', '--yes');
    expect(box.read(theme)).toBe(THEME);
    expect(await box.must('sh', ['-c', 'cut -c3- "$0" | sh -es echo ran 2>&1', own])).toBe('ran');
    expect((await box.tryAd('setup', '--yes')).stderr).toBe('There is nothing to change.');
    await box.enterTmux();
    await expect.poll(() => box.tmux('show', '-gv', 'status-right')).toMatch(/@ad_status.*themed$/);
    expect(await box.tmux('show', '-gv', '@code')).toBe('0');

    await box.must('rm', [join(box.home, 'late')]);
    await box.ad('uninstall', '--yes');
    expect(filesUnder(box.home)).toEqual(before);
  },
);

test.each([
  ['no settings', undefined],
  ['another key chosen', '[tmux.keys]\nnext = "g"\n[notifications]\nsound = false'],
])('where prefix a is taken, setup offers a free key: %s', async (_, settings) => {
  const box = await workplace();
  if (settings) box.settings(settings);
  const key = settings ? 'v' : 'g';
  await box.tmux('bind', 'a', 'last-window');
  expect((await box.tryAd('tmux')).stderr).toContain('ad setup');
  expect(await box.ad('setup')).toContain(`Use prefix ${key} for "ad pick"`);

  await box.ad('setup', '--yes');
  expect(await box.tmux('list-keys', '-T', 'prefix')).toMatch(new RegExp(`prefix +${key} .*pick --inline`));
  expect(await box.tmux('list-keys', '-T', 'prefix')).toMatch(/prefix +a +last-window/);
  expect((await box.tryAd('tmux')).stderr).not.toContain('is yours');
  expect((await box.tryAd('setup', '--yes')).stderr).toBe('There is nothing to change.');
});

test('keys that are written inline are left as they are', async () => {
  const box = await workplace();
  const settings = 'tmux = { keys = { next = "N" } }\n';
  box.settings(settings);
  await box.tmux('bind', 'a', 'last-window');
  expect(await box.tryAd('setup', '--yes')).toMatchObject({
    exitCode: 1,
    all: expect.stringContaining('pick = "g"'),
  });
  expect(box.read(join(box.state, 'settings.toml'))).toBe(settings);
});
