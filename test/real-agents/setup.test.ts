import { appendFileSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder } from '../support/snapshots.ts';
import { withClaude } from './support/claude.ts';
import { reviewHooks, withCodex } from './support/codex.ts';
import { withGemini } from './support/gemini.ts';
import { withOpenCode } from './support/opencode.ts';
import { withPi } from './support/pi.ts';

const TOUCH = 'touch "$HOME/own-hook-ran"';
const commandHook = (event) => ({ [event]: [{ hooks: [{ type: 'command', command: TOUCH }] }] });
const OWN_PLUGIN =
  'import { writeFileSync } from "node:fs";\nconst ran = () => writeFileSync(process.env.HOME + "/own-hook-ran", "");\n';

/** For each agent: how to get it, a hook of the user's own, and how a person starts it with a prompt. */
const AGENTS = {
  claude: {
    prepare: withClaude,
    own: ['.claude/settings.json', () => JSON.stringify({ hooks: commandHook('Stop') })],
    byHand: 'claude --permission-mode manual hello',
  },
  codex: {
    prepare: withCodex,
    own: ['.codex/hooks.json', () => JSON.stringify({ hooks: commandHook('Stop') })],
    review: reviewHooks,
    byHand: 'codex --no-daemon hello',
  },
  gemini: {
    prepare: () => withGemini({ linked: false }),
    own: [
      '.gemini/settings.json',
      (now) => JSON.stringify({ ...JSON.parse(now()), hooks: commandHook('AfterAgent') }),
    ],
    byHand: 'gemini -i hello',
  },
  pi: {
    prepare: withPi,
    own: [
      '.pi/agent/extensions/own.ts',
      () => `${OWN_PLUGIN}export default (pi) => pi.on("agent_start", ran);`,
    ],
    byHand: 'pi --model mock/m hello',
  },
  opencode: {
    prepare: withOpenCode,
    own: [
      '.config/opencode/plugins/own.ts',
      () => `${OWN_PLUGIN}export const Own = async () => ({ event: async () => ran() });`,
    ],
    byHand: 'opencode --prompt hello',
  },
};

function hookEvents(box, id) {
  const lines = box
    .read(join(box.state, 'history', `${id}.jsonl`))
    .trim()
    .split('\n');
  return lines
    .map((line) => JSON.parse(line))
    .filter(({ source }) => source === 'hook')
    .map(({ event }) => event);
}

test.each(Object.keys(AGENTS))(
  'after setup, %s is listed when started by hand, and heard once from ad',
  async (agent) => {
    const {
      prepare,
      own: [file, contents],
      review,
      byHand,
    } = AGENTS[agent];
    const { box } = await prepare();
    box.write(
      join(box.home, file),
      contents(() => box.read(join(box.home, file))),
    );
    const before = filesUnder(box.home);
    await box.ad('setup', '--yes');
    await box.ad('uninstall', '--yes');
    expect(filesUnder(box.home)).toEqual(before);

    await box.ad('setup', '--yes');
    await review?.(box);
    const variables = Object.entries(box.env).filter(([name]) => !name.startsWith('TMUX'));
    const flags = variables.flatMap(([name, value]) => ['-e', `${name}=${value}`]);
    const pane = await box.tmux('new-window', '-dP', '-F', '#{pane_id}', '-c', box.repo, ...flags, byHand);
    await expect
      .poll(() => box.rows(), { timeout: 60_000 })
      .toMatchObject([{ agent, pane, state: 'idle_prompt', unread: true }]);
    await expect.poll(() => existsSync(join(box.home, 'own-hook-ran'))).toBe(true);
    await box.tmux('kill-pane', '-t', pane);

    await box.ad('new', 'one', '-d', '--no-skill', '-a', agent, '-p', 'hello');
    await box.ad('wait', 'one', '--timeout', '60');
    const { session_id } = await box.row('one');
    const ends = () => hookEvents(box, session_id).filter((event) => event === 'turn_ended');
    await expect.poll(ends).toHaveLength(1);
  },
);

test("repeating setup renews Codex's copy, and uninstall takes out its review of the hooks", async () => {
  const { box } = await withCodex();
  const config = join(box.home, '.codex/config.toml');
  box.write(config, box.read(config).trim().replaceAll('\n', '\r\n'));
  const before = box.read(config);
  await box.ad('setup', '--yes');
  await box.ad('uninstall', '--yes');
  expect(box.read(config)).toBe(before);

  await box.ad('setup', '--yes');
  const cache = join(box.home, '.codex/plugins/cache/agent-dashboard');
  const [version] = readdirSync(join(cache, 'agent-dashboard'));
  const hook = join(cache, 'agent-dashboard', version, 'hooks/hook.sh');
  const current = box.read(hook);
  appendFileSync(hook, '# older\n');
  expect(await box.ad('setup', '--yes')).toContain('The plugin for Codex: outdated');
  expect(box.read(hook)).toBe(current);

  await reviewHooks(box);
  appendFileSync(config, '\n# Mine.\n[profiles.fast]\nmodel = "small"\n');
  await box.ad('uninstall', '--yes');
  expect(box.read(config)).not.toMatch(/agent-dashboard|hooks/);
  expect(box.read(config)).toContain('\n# Mine.\n[profiles.fast]\nmodel = "small"\n');
  expect(existsSync(cache)).toBe(false);
});
