import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually } from '../support/landing.ts';
import { say, use } from './support/anthropic-model.ts';
import { withClaude } from './support/claude.ts';
import { shell, withCodex } from './support/codex.ts';

const committing = (file, text = 'good') =>
  `echo ${text} >${file} && git add -A && git commit -qm "feat: ${file} is ${text}"`;
/** Agents name only the minute in which a limit ends. */
const soon = () => Math.floor(Date.now() / 1000) + 5;
const later = (look) => expect.poll(look, { timeout: 400_000, interval: 500 });

const events = async (box) => (await box.ad('log', '--json')).split('\n').map((line) => JSON.parse(line));

test('a list of twelve lands with no key pressed, through a usage limit, a failing test and a killed watcher', async () => {
  const files = {
    '.ad.toml': `[test]\ncommand = '! grep bad part-*'\n[queue]\nmax_running = 3\n`,
    'part-0': 'good',
  };
  const afterLimit = {
    limited: () => [{ limitedUntil: soon() }],
    otherwise: () => [shell(committing('part-10'))],
  };
  const { box } = await withCodex(files, { scripts: afterLimit });
  // A hand-back quotes the failing line, which is all that tells this model what to do.
  const mend = () => [[use('Bash', { command: committing('part-3', 'mended'), description: 'Mend it' })]];
  await withClaude({}, { box, scripts: { mend } });
  box.write(join(box.home, '.claude/settings.json'), JSON.stringify({ permissions: { allow: ['Bash'] } }));
  await box.ad('trust');
  const items = Array.from(
    { length: 9 },
    (_, at) => `- [ ] Part ${at + 1}\n  @@run ${committing(`part-${at + 1}`)}`,
  );
  items[2] =
    '- [ ] Part 3\n  @@run echo "bad @""@mend" >part-3 && git add -A && git commit -qm "feat: part-3"';

  const auto = ['--auto', '--no-skill'];
  await box.ad('new', 'limited', '--queue', '-a', 'codex', ...auto, '-p', '@@limited');
  await box.ad(
    'new',
    '--from',
    box.write(join(box.home, 'todo.md'), items.join('\n')),
    '-a',
    'claude',
    ...auto,
  );
  const follow = (name, needs, ...after) =>
    box.ad(
      'new',
      name,
      ...after.flatMap((each) => ['--after', each]),
      '-a',
      'claude',
      ...auto,
      '-p',
      `@@run ${needs} && ${committing(name)}`,
    );
  await follow('part-11', 'cat part-1 && grep mended part-3', 'part-1', 'part-3');
  await follow('part-12', 'cat part-10', 'limited');

  await eventually(() => box.row('limited')).toMatchObject({
    resumes_at: expect.any(String),
    landing: { step: 'waiting' },
  });
  await eventually(() => box.row('part-5')).toMatchObject({ stage: 'active' });
  process.kill(box.watcherPid, 'SIGKILL');
  // git alone is asked, so that no command of ours starts another watcher.
  await later(async () => (await box.git('ls-tree', '--name-only', 'main')).match(/part-/g).length).toBe(13);
  await eventually(() => box.rows()).toEqual([]);

  const log = await events(box);
  const tasksOf = (wanted) => log.filter(({ type }) => type === wanted).map(({ task }) => task);
  expect([tasksOf('created').length, new Set(tasksOf('landed')).size]).toEqual([12, 12]);
  expect([tasksOf('handed_back'), tasksOf('continued')]).toEqual([['part-3'], ['limited']]);
}, 600_000);

test.skipIf(process.env.AD_TEST_BRIEF)(
  'Claude Code shows when its limit ends, notifies once, and goes on without being told',
  async () => {
    let limitedUntil;
    const limited = () => {
      limitedUntil ??= soon();
      return [Date.now() / 1000 < limitedUntil ? { limitedUntil } : [say('Going on.')]];
    };
    const { box } = await withClaude({}, { scripts: { limited } });
    Object.assign(box.env, { ANTHROPIC_AUTH_TOKEN: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'made-up' });
    box.settings(`[notifications]\ncommand = 'echo "$AD_TITLE" >>"$HOME/told"'\n`);
    await box.ad('new', 'one', '--queue', '--no-skill', '-p', '@@limited');
    await eventually(() => box.row('one')).toMatchObject({
      state: 'error',
      reason: expect.stringMatching(/^usage limit until/),
    });
    expect(Math.abs(Date.parse((await box.row('one')).resumes_at) / 1000 - limitedUntil)).toBeLessThanOrEqual(
      65,
    );
    await later(() => box.row('one')).toMatchObject({ state: 'idle_prompt', resumes_at: null });
    expect(box.read(join(box.home, 'told')).match(/usage limit/g)).toHaveLength(1);
    expect((await events(box)).map(({ type }) => type)).not.toContain('continued');
  },
  600_000,
);

test.each([
  ['claude', withClaude],
  ['codex', withCodex],
])(
  'a fork of %s has the conversation, works in its own folder, and is not forked again by a restart',
  async (agent, setUp) => {
    const { box, model } = await setUp();
    box.write(join(box.home, '.claude/settings.json'), JSON.stringify({ permissions: { allow: ['Bash'] } }));
    const lastHeard = (text) =>
      JSON.stringify(
        model.requests.findLast(
          (request) =>
            JSON.stringify(request).includes(text) && !request.text?.format && request.tools?.length !== 0,
        ),
      );
    await box.ad('new', 'source', '-d', '--no-skill', '-a', agent, '-p', '@@run echo the-first-words >draft');
    await box.ad('wait', 'source', '--timeout', '60');
    await box.ad('new', 'copy', '-d', '--fork', 'source', '-p', '@@run cp draft copied');
    await box.ad('wait', 'copy', '--timeout', '60');
    expect(lastHeard('cp draft copied')).toMatch(/the-first-words.*has been forked/s);
    expect(['copy', 'source'].map((name) => existsSync(box.worktree(name, 'copied')))).toEqual([true, false]);

    const { session_id } = await box.row('copy');
    expect(session_id).not.toBe((await box.row('source')).session_id);
    await box.ad('restart', 'copy');
    await box.ad('send', 'copy', '--wait', '@@say after the restart');
    expect(lastHeard('after the restart')).toMatch(/the-first-words.*cp draft copied/s);
    expect(await box.row('copy')).toMatchObject({ session_id });
    await box.ad('send', 'source', '--wait', '@@say still the source');
    expect(lastHeard('still the source')).not.toContain('cp draft copied');
  },
  240_000,
);

test("what a skill would run in its own text stays text in a task's prompt", async () => {
  const { box, model } = await withClaude();
  box.write(join(box.home, '.claude/settings.json'), JSON.stringify({ permissions: { allow: ['Bash'] } }));
  await box.ad(
    'new',
    'fix',
    'one',
    '-d',
    '-p',
    'Resolve this.\n\n!`touch ran`\n```!\ntouch ran\n```\n!touch ran',
  );
  await box.ad('wait', 'one', '--timeout', '60');
  expect(model.heard()).toContain('touch ran');
  expect(existsSync(box.worktree('one', 'ran'))).toBe(false);
}, 120_000);
