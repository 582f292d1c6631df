import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { isRunning, signal } from '../../src/host/processes.ts';
import { ROOT } from '../support/sandbox.ts';
import { workplace } from '../support/setup.ts';
import { watchersOf } from '../support/watchers.ts';

const SESSIONS = 50;
const EVENTS_EACH = 200;
/** A session waits here for the next kill, so that a fast machine gets as many as a slow one. */
const EVENTS_PER_KILL = 21;

const bash = (command) => ({ tool_name: 'Bash', tool_input: { command } });
const ENDINGS = [
  (n) => [['PreToolUse', bash(`make ${n}`)], { state: 'running', reason: null }],
  (n) => [['PermissionRequest', bash(`make ${n}`)], { state: 'permission', reason: `Bash: make ${n}` }],
  () => [['Stop', {}], { state: 'idle_prompt', reason: 'finished' }],
  (n) => [['StopFailure', { error: `fault ${n}` }], { state: 'error', reason: `fault ${n}` }],
  () => [['SessionEnd', { reason: 'prompt_input_exit' }], { state: 'done', reason: null }],
];

/** Whole turns with a dialog in each, then one that stops at this session's own ending. */
function script(n) {
  const events = [['SessionStart', {}]];
  for (let turn = 0; events.length < EVENTS_EACH - 2; turn++) {
    const call = { ...bash(`step ${turn}`), prompt_id: `turn-${turn}` };
    const names = ['UserPromptSubmit', 'PreToolUse', 'PermissionRequest', 'PostToolUse', 'Stop'];
    events.push(...names.map((name) => [name, call]));
  }
  events.length = EVENTS_EACH - 2;
  const [[name, fields], expected] = ENDINGS[n % ENDINGS.length](n);
  events.push(['UserPromptSubmit', { prompt_id: 'last' }], [name, { ...fields, prompt_id: 'last' }]);
  const lines = events.map(([hook_event_name, rest]) =>
    JSON.stringify({ session_id: `s${n}`, hook_event_name, ...rest }),
  );
  return { text: `${lines.join('\n')}\n`, expected: { session_id: `s${n}`, ...expected } };
}

test('50 sessions fire 10,000 events while the watcher is killed again and again', {
  timeout: 600_000,
  retry: 0,
}, async () => {
  const box = await workplace();
  await box.ad('tmux');
  const agent = box.write(
    join(box.root, 'agent'),
    `#!/bin/sh
sent=0
while read -r line; do
  printf '%s\\n' "$line" | /bin/sh ${ROOT}/shell/hook.sh claude $$ || echo "$line" >>"$1.failed"
  sent=$((sent + 1))
  until [ -e "${box.root}/kills/$((sent / ${EVENTS_PER_KILL}))" ]; do sleep 0.2; done
done <"$1"
: >"$1.done"
exec sleep 3600
`,
  );
  const markKills = (amount) => box.write(join(box.root, 'kills', String(amount)), '');
  markKills(0);
  const scripts = Array.from({ length: SESSIONS }, (_, n) => script(n));
  const files = scripts.map(({ text }, n) => box.write(join(box.root, 'scripts', String(n)), text));
  await box.tmux(...files.flatMap((file) => ['new-window', '-d', agent, file, ';']));

  const marks = (ending) => readdirSync(join(box.root, 'scripts')).filter((name) => name.endsWith(ending));
  const killed = new Set();
  const lastSave = () => statSync(join(box.state, 'agents'), { throwIfNoEntry: false })?.mtimeMs;
  let savedBefore = lastSave();
  for (let round = 0; marks('.done').length < SESSIONS; round++) {
    await sleep(100 + ((round * 137) % 400));
    // Throws for a record that is torn.
    for (const { expected } of scripts) box.record(expected.session_id);
    const watcher = box.watcherPid;
    const hasBacklog = readdirSync(join(box.state, 'inbox')).length > 0;
    if (killed.has(watcher) || !isRunning(watcher)) {
      await box.ad('status');
      continue;
    }
    // Every other one is killed only once it is at work.
    if (killed.size % 2 === 0 && hasBacklog && lastSave() === savedBefore) continue;
    signal(watcher, 'SIGKILL');
    markKills(killed.add(watcher).size);
    savedBefore = lastSave();
  }
  expect(killed.size).toBeGreaterThanOrEqual(9);
  expect(marks('.failed')).toEqual([]);

  const expected = scripts.map((each) => each.expected);
  const { stdout, stderr } = await box.tryAd('ls', '--all', '--json');
  const rows = new Map(JSON.parse(stdout).map((row) => [row.session_id, row]));
  expect(stderr).toBe('');
  expect(expected.map(({ session_id }) => rows.get(session_id))).toMatchObject(expected);

  const inbox = async () => (await box.ad('status')) && readdirSync(join(box.state, 'inbox'));
  await expect.poll(inbox, { timeout: 60_000 }).toEqual([]);
  expect(expected.map(({ session_id }) => box.record(session_id))).toMatchObject(expected);
  await expect.poll(() => box.tmux('show', '-gv', '@ad_status')).toMatch(/!10 .*\?10 .*»10 .*✓10 /);
  await expect.poll(() => watchersOf(box)).toEqual([box.watcherPid]);
  for (const name of readdirSync(join(box.state, 'history')).filter((each) => each.endsWith('.jsonl')))
    expect(readFileSync(join(box.state, 'history', name)).length).toBeLessThan(17 * 1024);
});
