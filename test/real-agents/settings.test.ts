import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configure, withClaude } from './support/claude.ts';
import { withCodex } from './support/codex.ts';
import { configure as configureGemini, withGemini } from './support/gemini.ts';
import { withOpenCode } from './support/opencode.ts';

const start = (box, agent, ...flags) => box.tryAd('new', 'one', '-d', '-a', agent, ...flags);
const waited = async (box) => (await box.tryAd('wait', 'one', '--timeout', '60')).exitCode;
const becomes = (box, expected) => expect.poll(() => box.row('one')).toMatchObject(expected);
const hook = (event, command) => ({ hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } });

/** Gives every later command, and a new tmux server, an /etc of their own with these files added. */
async function administer(box, files) {
  for (const [path, text] of Object.entries(files)) box.write(join(box.root, 'etc', path), text);
  const script = 'mount -t overlay -o "lowerdir=$0/etc:/etc" none /etc && exec "$@"';
  await box.tmux('kill-server');
  const outside = box.run.bind(box);
  box.run = (program, args, options) =>
    outside('unshare', ['--mount', 'sh', '-c', script, box.root, program, ...args], options);
  await expect.poll(() => box.enterTmux().then(() => true)).toBe(true);
}

async function expectNamed(box, launched, cause) {
  expect(launched).toMatchObject({ exitCode: 0, stderr: expect.stringContaining(cause) });
  expect((await box.tryAd('doctor')).all).toContain(cause);
}

describe('Claude Code', () => {
  test.each([
    ['disableSideloadFlags', 'managed-settings.json'],
    ['allowManagedHooksOnly', 'managed-settings.d/10-hooks.json'],
  ])('starts under the managed %s, and ad says what is off', async (name, file) => {
    const { box, model } = await withClaude();
    await administer(box, { [`claude-code/${file}`]: JSON.stringify({ [name]: true }) });
    await expectNamed(box, await start(box, 'claude', '-p', '@@run touch made'), name);
    await becomes(box, { state: 'permission', reason: 'Bash command' });
    await box.ad('approve', 'one');
    await becomes(box, { state: 'idle_prompt' });
    expect(existsSync(box.worktree('one', 'made'))).toBe(true);
    expect(model.heard().includes('Build a feature, test first')).toBe(name === 'allowManagedHooksOnly');
  });

  test('with no key that submits, says so and types nothing', async () => {
    const { box } = await withClaude();
    const bindings = { Enter: 'chat:newline', 'ctrl+x enter': null };
    configure(box, 'keybindings.json', { bindings: [{ context: 'Chat', bindings }] });
    await expectNamed(box, await start(box, 'claude', '--no-skill'), 'keybindings.json');
    expect(await box.tryAd('send', 'one', 'hello')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('keybindings.json'),
    });
    expect(await box.ad('tail', 'one')).not.toContain('hello');
  });

  test('keeps its keys in CLAUDE_CONFIG_DIR, which the sender need not have', async () => {
    const { box, model } = await withClaude();
    box.env.CLAUDE_CONFIG_DIR = join(box.home, 'other claude');
    const bindings = { enter: 'chat:newline', escape: null, 'ctrl+q': 'chat:cancel' };
    configure(box, 'keybindings.json', { bindings: [{ context: 'Chat', bindings }] });
    renameSync(join(box.home, '.claude.json'), join(box.env.CLAUDE_CONFIG_DIR, '.claude.json'));
    await start(box, 'claude', '--no-skill');
    box.env.CLAUDE_CONFIG_DIR = undefined;
    await box.ad('send', 'one', '@@hang');
    await expect.poll(model.heard).toContain('@@hang');
    await box.ad('stop', 'one', '--turn');
    expect(await waited(box)).toBe(4);
  });

  test.each(['CLAUDE_AX_SCREEN_READER', 'NO_COLOR'])('works with %s', async (variable) => {
    const { box, model } = await withClaude({}, { trusted: false });
    box.env[variable] = '1';
    await start(box, 'claude', '--no-skill');
    await becomes(box, { reason: 'trust this folder?' });
    await box.ad('approve', 'one');
    await box.ad('send', 'one', '@@run touch made');
    expect(await waited(box)).toBe(3);
    await box.ad('approve', 'one');
    expect(await waited(box)).toBe(0);
    for (const text of ['@@hang', 'then this', 'and this']) await box.ad('send', 'one', text);
    await box.ad('stop', 'one', '--turn');
    expect(model.heard()).toContain('@@hang');
  });

  test('is stopped though each of several queued messages begins a long turn', async () => {
    const { box } = await withClaude();
    await start(box, 'claude', '--no-skill');
    for (const number of [1, 2, 3, 4, 5]) await box.ad('send', 'one', `@@hang ${number}`);
    await box.ad('stop', 'one', '--turn');
    expect(await waited(box)).toBe(4);
  });

  test('still takes a command that it has, and one of the project', async () => {
    const { box, model } = await withClaude({ '.claude/commands/greet.md': 'Greet $ARGUMENTS warmly' });
    await start(box, 'claude', '--no-skill', '-p', '/greet everyone');
    await waited(box);
    await box.tmux('send-keys', '-t', (await box.row('one')).pane, 'Left');
    await box.ad('send', 'one', '--wait', `/greet ${'all\n'.repeat(9)}of them`);
    expect(model.heard()).toContain('of them warmly');
    await box.ad('send', 'one', '--wait', '/compact');
    expect(model.heard()).toContain('Greet everyone warmly');
    await expect.poll(() => box.ad('tail', 'one')).toContain('Compacted');
  });

  test('takes a first prompt that is also the name of a subcommand', async () => {
    const { box, model } = await withClaude();
    await start(box, 'claude', '--no-skill', '-p', 'doctor');
    await becomes(box, { state: 'idle_prompt', reason: 'finished' });
    expect(model.heard()).toMatch(/"doctor ?"/);
  });

  test('queues a command as one during a turn, also in normal mode', async () => {
    const { box, model } = await withClaude({ '.claude/commands/greet.md': 'Greet $ARGUMENTS warmly' });
    configure(box, 'settings.json', { editorMode: 'vim' });
    await start(box, 'claude', '--no-skill', '-p', '@@run touch a && until test -e go; do sleep 0.2; done');
    await waited(box);
    await box.ad('approve', 'one');
    await expect.poll(() => box.ad('tail', 'one')).toContain('INSERT');
    await box.tmux('send-keys', '-t', (await box.row('one')).pane, 'Escape');
    await expect.poll(() => box.ad('tail', 'one')).not.toContain('INSERT');
    for (const text of ['/greet everyone', '/api is broken']) await box.ad('send', 'one', text);
    box.write(box.worktree('one', 'go'), '');
    for (const text of ['Greet everyone warmly', '/api is broken'])
      await expect.poll(model.heard).toContain(text);
  });

  test("a dialog that the user's hook answers is no wait, and a prompt that one refuses is no success", async () => {
    const { box } = await withClaude();
    const allow = {
      hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } },
    };
    const hooks = {
      ...hook('PermissionRequest', `echo '${JSON.stringify(allow)}'`).hooks,
      ...hook('UserPromptSubmit', '! grep -q password || exit 2').hooks,
    };
    configure(box, 'settings.json', { hooks });
    await start(box, 'claude', '--no-skill', '-p', '@@run touch made');
    expect([await waited(box), existsSync(box.worktree('one', 'made'))]).toEqual([0, true]);
    expect((await box.tryAd('send', 'one', '--wait', 'my password')).exitCode).not.toBe(0);
  });

  test("a draft that the user has stashed comes back, and is not taken for ad's text", async () => {
    const { box, model } = await withClaude();
    await start(box, 'claude', '--no-skill');
    await waited(box);
    const { pane } = await box.row('one');
    await box.tmux('send-keys', '-t', pane, '-l', 'half a thought');
    await expect.poll(() => box.screen(pane)).toContain('half a thought');
    await box.tmux('send-keys', '-t', pane, 'C-s');
    await expect.poll(() => box.screen(pane)).toContain('stashed');
    await box.ad('send', 'one', '--wait', 'hello');
    await expect.poll(() => box.screen(pane)).toContain('half a thought');
    expect(model.heard()).not.toContain('half a thought');
  });

  test("a dialog of its own takes the place of the tool's", async () => {
    const { box } = await withClaude();
    box.settings('');
    configure(box, 'settings.json', { permissions: { defaultMode: 'default' } });
    await start(box, 'claude', '--no-skill', '-p', '@@run touch made');
    await waited(box);
    await box.tmux('send-keys', '-t', (await box.row('one')).pane, 'Escape');
    await becomes(box, { state: 'permission', reason: 'make auto mode your default?' });
  });
});

describe('Codex', () => {
  const COMMIT = '@@run touch a && git add a && git commit -m "feat: add a"';
  const profile = (base) =>
    `default_permissions = "mine"\n[permissions.mine]\nextends = "${base}"\nfilesystem.":slash_tmp" = "read"\n`;

  test.each([
    ['the built-in profile', 'default_permissions = ":workspace"', true],
    ["a profile of the user's", profile(':workspace'), true],
    ['a profile that only reads', profile(':read-only'), false],
  ])('commits in a task as far as it may write: %s', async (_, settings, commits) => {
    const { box } = await withCodex();
    box.write(join(box.home, '.codex/work.config.toml'), settings);
    box.settings('[agents.codex]\nargs = ["--profile", "work"]\n');
    await start(box, 'codex', '--no-skill', '-p', COMMIT);
    expect(await waited(box)).toBe(0);
    expect((await box.git('log', '--all', '--format=%s')).includes('add a')).toBe(commits);
  });

  test('takes a command with a long argument, and an answer with the key that submits', async () => {
    const config = 'tui.keymap.composer.submit = "ctrl-enter"\ntui.keymap.editor.insert_newline = "enter"';
    const { box, model } = await withCodex({}, { config });
    await start(box, 'codex', '--no-skill');
    await box.ad('send', 'one', `/plan ${'word '.repeat(300)}@@ask`);
    await becomes(box, { state: 'question' });
    await box.ad('send', 'one', '--wait', 'green, please');
    expect(model.heard()).toContain('green, please');
  });

  test('is not taken for its side conversation', async () => {
    const { box, model } = await withCodex();
    await start(box, 'codex', '--no-skill', '-p', '@@hang');
    await expect.poll(model.heard).toContain('@@hang');
    const { pane, session_id } = await box.row('one');
    await box.tmux('resize-window', '-t', pane, '-x', '80', '-y', '24');
    await box.ad('stop', 'one', '--turn');
    await box.ad('send', 'one', '/side @@run sleep 4; echo answered');
    await expect.poll(model.heard).toContain('answered\\');
    expect((await box.tryAd('send', 'one', 'more')).stderr).toContain('A side conversation is open');
    expect(await box.row('one')).toMatchObject({ session_id, reason: 'interrupted' });
    expect(box.record(session_id).turns).toBe(1);
    await box.tmux('send-keys', '-t', pane, 'C-_');
    await expect.poll(() => box.screen(pane)).not.toContain('Side from main');
    await box.ad('send', 'one', '@@hang');
    await becomes(box, { session_id, state: 'running' });
  });

  test('with its hooks off, says so, and is read from a still screen without colours', async () => {
    const { box, model } = await withCodex({}, { config: 'features.hooks = false\ntui.animations = false' });
    box.env.NO_COLOR = '1';
    await expectNamed(box, await start(box, 'codex', '--no-skill'), 'features.hooks');
    await box.ad('send', 'one', '@@hang');
    await expect.poll(model.heard).toContain('@@hang');
    await becomes(box, { state: 'running' });
    await box.ad('stop', 'one', '--turn');
    await becomes(box, { state: 'idle_prompt' });
  });

  test('starts where only managed hooks may run, and ad says so', async () => {
    const { box, model } = await withCodex();
    await administer(box, { 'codex/requirements.toml': 'allow_managed_hooks_only = true\n' });
    await expectNamed(box, await start(box, 'codex', '--no-skill'), 'allow_managed_hooks_only');
    await box.ad('send', 'one', '@@say hello');
    await expect.poll(model.heard).toContain('@@say hello');
  });

  test('is reached in its CODEX_HOME, whatever the sender has, and still takes its commands', async () => {
    const { box, model } = await withCodex({}, { config: 'tui.keymap.chat.interrupt_turn = "f9"' });
    box.env.CODEX_HOME = join(box.home, 'other codex');
    renameSync(join(box.home, '.codex'), box.env.CODEX_HOME);
    await start(box, 'codex', '--no-skill', '-p', '@@hang');
    box.env.CODEX_HOME = join(box.home, 'empty');
    mkdirSync(box.env.CODEX_HOME);
    await expect.poll(model.heard).toContain('@@hang');
    for (const text of ['/compact', '/rename it'])
      expect((await box.tryAd('send', 'one', text)).exitCode).toBe(1);
    await box.ad('stop', 'one', '--turn');
    expect((await box.tryAd('send', 'one', '/status')).stderr).toContain('has opened a menu');
    await expect.poll(() => box.ad('tail', 'one')).toMatch(/Token usage|Session/);
    expect(model.heard()).not.toContain('/status');
  });
});

test('Gemini CLI with its hooks off is named, and followed by its screen', async () => {
  const { box } = await withGemini();
  configureGemini(box, { hooksConfig: { enabled: false } });
  await expectNamed(
    box,
    await start(box, 'gemini', '--no-skill', '-p', '@@run touch made'),
    'hooksConfig.enabled',
  );
  await becomes(box, { state: 'permission' });
});

test('OpenCode without plugins is named', async () => {
  const { box } = await withOpenCode();
  box.settings('[agents.opencode]\nargs = ["--pure"]\n');
  await expectNamed(box, await start(box, 'opencode', '--no-skill'), '--pure');
});
