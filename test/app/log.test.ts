import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { log } from '../../src/app/log.ts';
import { onBehalfOf } from '../../src/host/caller.ts';
import { appendToLog } from '../../src/store/log.ts';
import { contextIn } from '../support/context.ts';
import { ROOT } from '../support/sandbox.ts';
import { emptySandbox, workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';

const parsed = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const event = (fields) => ({ time: new Date().toISOString(), type: 'state', task: 'a', ...fields });

test("a task's whole life is told in order, also once it is gone, and a follower hears the same", async () => {
  const box = await workplace();
  box.settings('test.command = "echo all is well"');
  const follower = box.tryAd('log', '--follow', '--json');
  onTestFinished(() => void follower.kill());
  let heard = '';
  follower.stdout.on('data', (text) => {
    heard += text;
  });
  const agent = await agentTask(box, 'login');
  await box.ad('new', 'other', '-d', '-a', 'shell');
  for (const prompt_id of ['1', '2']) {
    await agent.fire('UserPromptSubmit', { prompt_id, prompt: 'a secret' });
    await agent.fire('Stop', { prompt_id });
  }
  await expect.poll(() => heard).toContain('"turn":2');
  await box.commit(box.worktree('login'), { a: 'a' }, 'feat: add a');
  await box.ad('merge', 'login');

  const events = parsed(await box.ad('log', 'login', '--json'));
  expect(events.filter(({ type }) => type !== 'state')).toMatchObject([
    { type: 'created', task: 'login' },
    { type: 'turn', turn: 1 },
    { type: 'turn', turn: 2 },
    { type: 'tested', passed: true },
    { type: 'landed', commit: await box.git('rev-parse', 'main') },
    { type: 'removed' },
  ]);
  expect(events).toContainEqual(expect.objectContaining({ type: 'state', state: 'running' }));
  expect(box.read(events.find(({ type }) => type === 'tested').log)).toBe('all is well\n');
  await expect.poll(async () => heard.trim() === (await box.ad('log', '--json'))).toBe(true);
  expect(heard).not.toContain('secret');
  expect(await box.ad('log', 'login', '--since', String(events.at(-2).seq))).toMatch(
    /^\d+ .* login {2}\w+[^\n]*$/,
  );
  expect((await box.tryAd('log', 'nothing')).exitCode).toBe(1);
});

test('a session that was started again, and so has a launch of another id, ends once', async () => {
  const box = await workplace();
  await box.ad('run', '-d', '--name', 'job', 'sleep', '600');
  expect((await box.tryAd('restart', 'job')).stderr).toContain('job was at work, and is stopped.');
  await box.ad('stop', 'job');
  const { pane } = await box.row('job');
  // The shell comes after the report of the exit, and a later event after all before it.
  await expect.poll(() => box.screen(pane)).toMatch(/[$#]$/m);
  await box.ad('run', '-d', '--name', 'last', 'sleep', '600');
  const { session_id } = await box.row('last');
  await expect.poll(() => box.ad('log', '--json')).toContain(session_id);
  const states = parsed(await box.ad('log', 'job', '--json')).flatMap(({ state }) => state ?? []);
  expect(states).toEqual(['running', 'done', 'running', 'done']);
});

test('writers that meet, over several files, lose and repeat nothing', async () => {
  const box = emptySandbox();
  const script = `import { appendToLog } from '${ROOT}/src/store/log.ts';
    for (let n = 0; n < 1500; n++) appendToLog({ time: '', type: 'state', task: process.argv[2], n, pad: 'x'.repeat(200) });`;
  const file = box.write(join(box.home, 'write.mts'), script);
  const writers = ['a', 'b', 'c'];
  await Promise.all(writers.map((name) => box.must(join(ROOT, 'node_modules/.bin/tsx'), [file, name])));

  const events = await log(contextIn(box), {});
  expect(events.map(({ seq }) => seq)).toEqual(Array.from({ length: 4500 }, (_, index) => index + 1));
  for (const name of writers)
    expect(events.filter(({ task }) => task === name).map(({ n }) => n)).toEqual([...Array(1500).keys()]);
  expect(await log(contextIn(box), { since: 2999 })).toEqual(events.slice(2999));
});

test('it is bounded, refuses a cursor that it no longer reaches, and outlives a torn line', async () => {
  const context = contextIn(emptySandbox());
  const append = (fields) => onBehalfOf(context, () => appendToLog(event(fields)));
  append({ n: 0 });
  appendFileSync(join(context.env.HOME, '.agent-dashboard/log/1.jsonl'), '\n{"time":"20');
  append({ n: 1 });
  expect(await log(context, { since: 0 })).toMatchObject([{ n: 0 }, { n: 1 }]);
  await expect(log(context, { since: 9 })).rejects.toMatchObject({ code: 'cursor_expired' });

  for (let n = 0; n < 600; n++) append({ pad: 'x'.repeat(10_000) });
  const kept = await log(context, {});
  expect(kept.length).toBeLessThan(450);
  expect(await log(context, { since: kept[0].seq - 1 })).toEqual(kept);
  await expect(log(context, { since: kept[0].seq - 2 })).rejects.toMatchObject({ code: 'cursor_expired' });
});
