import { existsSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { session } from '../support/board.ts';
import { emptySandbox, workplace } from '../support/setup.ts';
import { agentTask, fireHook } from '../support/stand-in.ts';

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);

test('once a day the watcher clears out what is old, and nothing that is in use', async () => {
  const box = await workplace();
  const aged = (path, days, text = '') => {
    const file = box.write(join(box.state, path), text);
    utimesSync(file, daysAgo(days), daysAgo(days));
    return file;
  };
  const ended = (id, days, fields) => {
    const record = session(id, 'done', { updated_at: daysAgo(days).toISOString(), ...fields });
    return aged(`agents/${id}.json`, days, JSON.stringify(record));
  };
  const agent = await agentTask(box, 'login');
  await expect.poll(() => existsSync(join(box.state, 'watcher.swept'))).toBe(true);
  const message = { id: 'a', model: 'claude-sonnet-4-5', content: [], usage: { output_tokens: 1000 } };
  const conversation = box.write(
    join(box.root, 'old.jsonl'),
    `${JSON.stringify({ type: 'assistant', message })}\n`,
  );
  const going = [
    ended('old', 31, { agent: 'claude', conversation }),
    ...['history/old.jsonl', 'outlook/a.json'].map((path) => aged(path, 31)),
    ...['inbox/1.part', 'launches/dead.sh', 'agents/old.json.123', 'sockets/dead.sock'].map((path) =>
      aged(path, 2),
    ),
    aged('costs/ancient.json', 401),
  ];
  const staying = [
    ended('recent', 29),
    ended('of-a-task', 90, { task_id: box.record(agent.id).task_id }),
    aged(`launches/${agent.id}.md`, 2),
    aged('inbox/2.part', 0),
    aged('trust/a.json', 900),
    aged('settings.toml', 900),
  ];
  aged('watcher.swept', 2);
  process.kill(box.watcherPid, 'SIGKILL');
  await expect.poll(async () => (await box.rows()) && going.filter(existsSync)).toEqual([]);
  expect(staying.filter(existsSync)).toEqual(staying);
  expect(JSON.parse(await box.ad('cost', '--json'))).toMatchObject([{ name: 'old', output_tokens: 1000 }]);
});

test('once ad is uninstalled, hooks keep only the newest events', async () => {
  const box = emptySandbox();
  rmSync(join(box.bin, 'ad'));
  box.write(join(box.state, 'bin/ad'), '#!/bin/sh\nexit 127\n');
  const inbox = join(box.state, 'inbox');
  for (let index = 0; index < 1200; index++)
    utimesSync(box.write(join(inbox, `old-${index}.event`), ''), index + 1, index + 1);
  expect((await fireHook(box, { session_id: 'one', hook_event_name: 'Stop' })).exitCode).toBe(0);
  await expect.poll(() => readdirSync(inbox).length).toBe(1000);
  expect(readdirSync(inbox)).toContain('old-1199.event');
});

test("the watcher's log starts afresh when it is large", async () => {
  const box = emptySandbox();
  for (const name of ['watcher.log', 'watcher.log.old'])
    box.write(join(box.state, name), 'x'.repeat(300_000));
  box.write(join(box.state, 'inbox/1.event'), 'agent=claude\n\nnot JSON');
  await box.ad('watch');
  expect(box.read(join(box.state, 'watcher.log'))).toMatch(
    /^\S+ Dropped an event: its payload is not JSON.\n$/,
  );
  expect(readdirSync(box.state).filter((name) => name.includes('.log'))).toHaveLength(2);
});
