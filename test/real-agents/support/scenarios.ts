import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { attach } from '../../support/terminal.ts';

/** Each means something to some agent's input box. */
const AWKWARD = [
  ...['!touch ran', '![shot](a.png) shows it', '/api is broken', '/comp', '/usr/bin is full', '#42 is open'],
  ...['--help is wrong', 'exit', ':q', 'read @README', 'run $agent', 'well done :smile', 'in C:\\'],
];

/** Of an agent that is slow to start, these are all that AD_TEST_BRIEF leaves. */
const ESSENTIAL = ['plain turn', 'approve', 'stop --turn', 'gate denial', 'resume'];

/** The picker on a small terminal. What it returns presses keys once the screen shows something. */
async function openPicker(box) {
  await box.ad('tmux');
  const terminal = await attach(box, { columns: 80, lines: 24 });
  await terminal.press('C-b', 'a');
  return async (shown, ...keys) => {
    await expect.poll(terminal.screen, { timeout: 60_000 }).toMatch(shown);
    await sleep(1200);
    const screen = await terminal.screen();
    await terminal.press(...keys);
    return screen;
  };
}

/**
 * The same scenarios for every agent. A driver has:
 *   name      the agent's, as `--agent` takes it
 *   setUp     (scenario) => { box, model }, with the real agent on PATH and `model.heard()`
 *   prompts   what makes its scripted model act: say(text), run(command), hang, fail; and, where the agent has the
 *             notion, ask (offers Red and Blue), two (asks so for a colour and a trim), plan, delegate(command), and needsApproval(command)
 *   escape    the keys with which a person interrupts it
 *   prepare   optional: by scenario, (session) => void, for what must be typed first, such as entering plan mode
 *   rebind    optional: (box) => void, which turns on vim mode and moves the key that submits away from Enter
 *   holdBack  optional: (box, script) => void, which makes the script a hook of the user's at the end of a turn
 *   isSlow    optional: it takes many seconds to start
 *   gaps      scenario names that do not hold for this agent
 */
export function scenarios(driver) {
  const { prompts, gaps = [] } = driver;

  function scenario(name, needs, play) {
    if (!needs || gaps.includes(name)) return;
    const isLeftOut = driver.isSlow && process.env.AD_TEST_BRIEF && !ESSENTIAL.includes(name);
    test.skipIf(isLeftOut)(
      name,
      async () => {
        const { box, model } = await driver.setUp(name);
        // Agents draw another input box where the terminal tells them its colours, as most do.
        if (name !== 'plain turn') {
          await box.tmux('set', '-g', 'window-style', 'fg=#dddddd,bg=#101010');
          box.env.COLORTERM = 'truecolor';
        }
        const row = () => box.row('one');
        const becomes = (expected) =>
          expect.poll(row, { timeout: 60_000, interval: 200 }).toMatchObject(expected);
        const start = async (prompt) => {
          const isPrepared = driver.prepare?.[name];
          const first = isPrepared || !prompt ? [] : ['-p', prompt];
          const { pane } = JSON.parse(
            await box.ad('new', 'one', '-d', '--json', '--no-skill', '-a', driver.name, ...first),
          );
          if (isPrepared) {
            await becomes({ state: 'idle_prompt' });
            await driver.prepare[name]({ box, pane });
            await box.ad('send', 'one', prompt);
          }
          return pane;
        };
        const waitCode = async () => (await box.tryAd('wait', 'one', '--timeout', '60')).exitCode;
        const made = (file) => existsSync(box.worktree('one', file));
        try {
          await play({ box, model, row, becomes, start, waitCode, made });
        } catch (error) {
          console.error((await box.tryAd('explain', 'one')).all, '\n', (await box.tryAd('tail', 'one')).all);
          throw error;
        }
      },
      180_000,
    );
  }

  describe(driver.name, () => {
    scenario('plain turn', true, async ({ box, model, row, start, waitCode }) => {
      await start(prompts.say('first reply'));
      expect(await waitCode()).toBe(0);
      expect(await row()).toMatchObject({
        state: 'idle_prompt',
        unread: true,
        agent: driver.name,
        title: expect.any(String),
      });
      await box.ad(
        'send',
        'one',
        '--wait',
        `${prompts.say('second reply')}\nand a "second" line; #(id) 日本`,
      );
      expect(model.heard()).toContain('line; #(id) 日本');
      expect(await box.rows('--all')).toHaveLength(1);
    });

    scenario('text stays text', true, async ({ box, model, start, waitCode, made }) => {
      const hears = (text) => expect(model.heard()).toContain(JSON.stringify(text).slice(1, -1));
      await start('!touch first');
      expect(await waitCode()).toBe(0);
      hears('!touch first');
      for (const text of AWKWARD) {
        await box.ad('send', 'one', '--wait', '--', text);
        hears(text);
      }
      await box.ad('send', 'one', '--wait', 'with a zero\u200bwidth space in it');
      hears('space in it');
      expect([made('first'), made('ran')]).toEqual([false, false]);
    });

    scenario('long text in a small pane', true, async ({ box, model, start, waitCode }) => {
      const pane = await start();
      await box.tmux('resize-window', '-t', pane, '-x', '80', '-y', '24');
      await waitCode();
      const words = (count, gap) =>
        Array.from({ length: count }, (_, index) => `w${count}x${index}`).join(gap);
      for (const text of [
        words(95, ' '),
        words(130, ' '),
        words(300, ' '),
        ...[12, 13, 14, 40].map((count) => words(count, '\n')),
      ]) {
        await box.ad('send', 'one', '--wait', text);
        expect(model.heard()).toContain(JSON.stringify(text).slice(1, -1));
      }
    });

    scenario('text during a turn', prompts.needsApproval, async ({ box, model, becomes, start, made }) => {
      await start(prompts.needsApproval('touch began && until test -e go; do sleep 0.2; done'));
      await becomes({ state: 'permission' });
      await box.ad('approve', 'one');
      await expect.poll(() => made('began')).toBe(true);
      const texts = ['/api is broken', '!touch ran'];
      for (const text of texts) await box.ad('send', 'one', text);
      box.write(box.worktree('one', 'go'), '');
      for (const text of texts) await expect.poll(model.heard, { timeout: 60_000 }).toContain(text);
      expect(made('ran')).toBe(false);
    });

    scenario('other keys', driver.rebind, async ({ box, model, becomes, start, waitCode, made }) => {
      driver.rebind(box);
      await start();
      await box.ad('send', 'one', prompts.needsApproval('touch made'));
      await becomes({ state: 'permission' });
      await box.ad('approve', 'one');
      expect([await waitCode(), made('made')]).toEqual([0, true]);
      await box.ad('send', 'one', prompts.hang);
      await expect.poll(model.heard).toContain(prompts.hang);
      // However still its screen is, it is at work.
      expect((await box.tryAd('wait', 'one', '--timeout', '5')).exitCode).toBe(124);
      await box.ad('stop', 'one', '--turn');
      expect(await waitCode()).toBe(4);
      await box.ad('send', 'one', '--wait', prompts.say('after that'));
      expect(model.heard()).toContain('after that');
    });

    scenario("the user's own Stop hook", driver.holdBack, async ({ box, model, start, made }) => {
      const verdict = JSON.stringify({ decision: 'block', reason: 'run the tests first' });
      const script = `#!/bin/sh\nsleep 3\n[ -e once ] && touch twice && echo {} && exit\ntouch once\necho '${verdict}'\n`;
      await driver.holdBack(box, box.write(`${box.bin}/hold-back`, script));
      await start();
      await box.ad('send', 'one', '--wait', prompts.say('first reply'));
      expect(made('twice')).toBe(true);
      expect(model.heard()).toContain('run the tests first');
    });

    scenario('draft', true, async ({ box, model, start, waitCode }) => {
      const pane = await start(prompts.say('first reply'));
      expect(await waitCode()).toBe(0);
      await box.tmux('send-keys', '-t', pane, '-l', 'half a thought');
      await expect.poll(() => box.screen(pane)).toContain('half a thought');
      const { failed } = await box.tryAd('send', 'one', '--wait', prompts.say('second reply'));
      expect(model.heard().includes('second reply')).toBe(!failed);
      expect(model.heard()).not.toContain('half a thought');
      await expect.poll(() => box.screen(pane)).toContain('half a thought');
      expect((await box.tryAd('rm', 'one')).stderr).toMatch(/not sent:\n.*half a thought/);
    });

    scenario('approve', prompts.needsApproval, async ({ box, becomes, start, waitCode, made }) => {
      await start(prompts.needsApproval('touch made && until test -e go; do sleep 0.2; done'));
      expect(await waitCode()).toBe(3);
      await becomes({ state: 'permission', reason: expect.stringContaining('touch made') });
      expect((await box.tryAd('send', 'one', 'yes')).exitCode).toBe(1);
      expect(made('made')).toBe(false);
      await box.ad('approve', 'one');
      await becomes({ state: 'running' });
      expect((await box.tryAd('approve', 'one')).exitCode).toBe(1);
      box.write(box.worktree('one', 'go'), '');
      expect([await waitCode(), made('made')]).toEqual([0, true]);
    });

    scenario('reject', prompts.needsApproval, async ({ box, model, becomes, start, made }) => {
      await start(prompts.needsApproval('touch made'));
      await becomes({ state: 'permission' });
      await box.ad('reject', 'one', '/clear is no name');
      await expect.poll(model.heard).toContain('/clear is no name');
      await becomes({ state: 'idle_prompt' });
      expect(made('made')).toBe(false);
    });

    scenario('a long command in the picker', prompts.needsApproval, async ({ box, start, made }) => {
      const when = await openPicker(box);
      const files = Array.from({ length: 200 }, (_, index) => `file-${index}`);
      await start(prompts.needsApproval(`touch ${files.join(' ')} last`));
      let seen = '';
      while (!/a approve/.test(seen)) {
        expect(made('last')).toBe(false);
        seen += await when(/a (read on|approve)/, 'a');
      }
      expect([...files, 'last'].filter((file) => !new RegExp(`${file}\\b`).test(seen))).toEqual([]);
      await expect.poll(() => made('last')).toBe(true);
    });

    scenario('an option that widens', driver.name !== 'pi', async ({ box, start, made }) => {
      const when = await openPicker(box);
      await start(prompts.needsApproval('touch made'));
      await when(/2\. \[widens permissions\][\s\S]*1-\d choose/, '2');
      await when(/That widens what one may do/, 'y');
      await expect.poll(() => made('made')).toBe(true);
      await when(/one +unreviewed/, 'q');
    });

    scenario('two questions in the picker', prompts.two, async ({ box, model, becomes, start }) => {
      await start(prompts.two);
      await becomes({ state: 'question' });
      const when = await openPicker(box);
      await when(/Which colour\?[\s\S]*1-\d choose/, '2');
      if (/Space ticks/.test(await when(/│ +Which trim\?[\s\S]*(1-\d choose|Esc cancel)/, '1')))
        await when(/\[x\] Red/, 'Enter');
      await becomes({ state: 'idle_prompt' });
      expect(model.heard()).toMatch(/colour[^?]{0,40}\??[^?]{0,40}Blue|"0\\?":\\?"Blue/);
    });

    scenario('Esc', true, async ({ box, model, becomes, start, waitCode }) => {
      const pane = await start(prompts.hang);
      await expect.poll(model.heard, { timeout: 60_000 }).toContain(prompts.hang);
      await becomes({ state: 'running' });
      for (const key of driver.escape)
        await box.run('sh', ['-c', 'sleep 0.5; tmux send-keys -t "$0" "$1"', pane, key]);
      expect(await waitCode()).toBe(4);
    });

    scenario('stop --turn', true, async ({ box, model, start, waitCode }) => {
      await start(prompts.hang);
      await expect.poll(model.heard, { timeout: 60_000 }).toContain(prompts.hang);
      await box.ad('stop', 'one', '--turn');
      expect(await waitCode()).toBe(4);
    });

    scenario(
      'stop --turn at a dialog',
      prompts.needsApproval,
      async ({ box, model, becomes, start, made }) => {
        const pane = await start(prompts.needsApproval('touch made'));
        await becomes({ state: 'permission' });
        await box.ad('stop', 'one', '--turn');
        await expect
          .poll(() => box.screen(pane))
          .not.toMatch(/Allow once|Do you want to proceed|Would you like to/);
        await box.ad('send', 'one', '--wait', prompts.say('after that'));
        expect([model.heard().includes('after that'), made('made')]).toEqual([true, false]);
      },
    );

    scenario('question', prompts.ask, async ({ box, model, becomes, start, waitCode }) => {
      await start(prompts.ask);
      await becomes({ state: 'question' });
      await box.ad('send', 'one', 'green, please');
      expect(await waitCode()).toBe(0);
      expect(model.heard()).toContain('green, please');
    });

    scenario('plan', prompts.plan, async ({ box, row, becomes, start, waitCode }) => {
      await start(prompts.plan);
      await becomes({ state: 'plan' });
      expect((await box.tryAd('send', 'one', 'yes')).exitCode).toBe(1);
      await box.ad('approve', 'one');
      expect(await waitCode()).toBe(0);
      expect(box.record((await row()).session_id).permission_mode).toBe('default');
    });

    scenario('API error', true, async ({ row, start, waitCode }) => {
      await start(prompts.fail);
      expect(await waitCode()).toBe(1);
      await expect.poll(row).toMatchObject({ state: 'error', alive: true });
    });

    scenario('subagent', prompts.delegate, async ({ box, row, becomes, start, waitCode, made }) => {
      await start(prompts.delegate('touch child'));
      await becomes({ state: 'permission' });
      expect(box.record((await row()).session_id).subagents).toHaveLength(1);
      await box.ad('approve', 'one');
      expect([await waitCode(), made('child')]).toEqual([0, true]);
      expect(await box.rows('--all')).toHaveLength(1);
    });

    scenario('gate denial', true, async ({ model, start, waitCode, made }) => {
      await start(prompts.run('touch made && git commit -m stuff'));
      expect([await waitCode(), made('made')]).toEqual([0, false]);
      expect(model.heard()).toContain('ad (commit-lint)');
    });

    scenario('kill', true, async ({ box, row, becomes, start, waitCode }) => {
      await start(prompts.say('first reply'));
      expect(await waitCode()).toBe(0);
      const { session_id } = await row();
      await expect.poll(() => box.record(session_id)?.pid).toBeGreaterThan(0);
      process.kill(box.record(session_id).pid, 'SIGKILL');
      await becomes({ state: 'error', alive: false });
    });

    scenario('resume', true, async ({ box, model, row, becomes, start, waitCode }) => {
      await start(prompts.say('first reply'));
      expect(await waitCode()).toBe(0);
      const { session_id } = await row();
      await box.ad('stop', 'one');
      await becomes({ state: 'done', alive: false });
      model.requests.length = 0;
      await box.ad('resume', 'one');
      await box.ad('send', 'one', '--wait', prompts.say('second reply'));
      expect(model.heard()).toContain('first reply');
      expect(await row()).toMatchObject({ session_id, state: 'idle_prompt', alive: true });

      await box.tmux('kill-server');
      await becomes({ alive: false });
      await expect.poll(() => box.enterTmux().then(() => true)).toBe(true);
      await box.ad('restore');
      await becomes({ session_id, alive: true });
    });
  });
}
