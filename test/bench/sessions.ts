import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../src/host/processes.ts';
import { recording } from '../support/recordings.ts';
import { ROOT } from '../support/sandbox.ts';
import { agentTask } from '../support/stand-in.ts';
import { inNodeStarts, observedTerminal, timeOf } from './measure.ts';

const PLUGIN = join(ROOT, 'adapters/claude-code');
const { hooks } = JSON.parse(readFileSync(join(PLUGIN, 'hooks/hooks.json'), 'utf8'));
const RECORDED = recording('claude-code', 'bash-approved');

/** The arguments and options with which Claude Code would run the hook for a recorded event. */
export function hookCall(agent, event, fields = {}) {
  const recorded = RECORDED.find((payload) => payload.hook_event_name === event);
  const input = `${JSON.stringify({ ...recorded, session_id: agent.id, cwd: agent.env.PWD, ...fields })}\n`;
  const env = { ...agent.env, CLAUDE_PLUGIN_ROOT: PLUGIN, CLAUDE_PID: String(agent.pid) };
  return [['-c', hooks[event][0].hooks[0].command], { input, env }];
}

/** Fills the state folder with live sessions, each a whole record as the watcher writes it. */
async function crowd(box, size) {
  const agent = await agentTask(box, 'login');
  await agent.fire('UserPromptSubmit', { prompt: 'Add a login form to the shop' });
  await until(
    () => box.record(agent.id)?.state === 'running' && box.record(agent.id).target !== null,
    10_000,
  );
  const states = ['running', 'idle_prompt', 'question'];
  const model = { ...box.record(agent.id), task_id: null, tmux_server: null, tmux_pane_id: null };
  for (let index = 1; index < size; index++) {
    const record = {
      ...model,
      session_id: `session-${index}`,
      directory: `/src/task-${index}`,
      state: states[index % 3],
    };
    box.write(join(box.state, 'agents', `session-${index}.json`), JSON.stringify(record, null, 2));
  }
  await sleep(1500);
  return agent;
}

async function toolCall(box) {
  const agent = await agentTask(box, 'login');
  const time = (event) => timeOf(box, '/bin/sh', ...hookCall(agent, event));
  return inNodeStarts(box, async () => {
    const before = time('PreToolUse');
    await sleep(30);
    return before + time('PostToolUse');
  });
}

async function hookToStatusLine(box, size) {
  await box.ad('tmux');
  const agent = await crowd(box, size);
  const terminal = observedTerminal(box, `TMUX= tmux -S ${box.socket} attach`);
  await sleep(500);
  return inNodeStarts(box, (run) => {
    const [args, { input, env }] = hookCall(agent, 'PermissionRequest', {
      tool_input: { command: `mark${run}x` },
    });
    return terminal.timeUntil(`mark${run}x`, () => spawn('/bin/sh', args, { env }).stdin.end(input));
  });
}

async function listing(box, size) {
  await crowd(box, size);
  return inNodeStarts(box, () => timeOf(box, join(box.bin, 'node'), [join(box.bin, 'ad'), 'ls']));
}

async function firstFrame(box, size) {
  await crowd(box, size);
  const terminal = observedTerminal(box, 'while echo ready && read -r _; do ad pick --inline; done');
  await sleep(300);
  return inNodeStarts(box, async () => {
    const ms = await terminal.timeUntil('waiting for you', () => terminal.press('Enter'));
    await terminal.timeUntil('ready', () => terminal.press('q'));
    return ms;
  });
}

export const SESSION_BENCHMARKS = [
  ['Both hooks of an ordinary tool call', 0.35, toolCall],
  ['Hook fired to status line redrawn', 1, (box) => hookToStatusLine(box, 1)],
  ['The same with 200 sessions', 1, (box) => hookToStatusLine(box, 200)],
  ['`ad ls`, 200 sessions', 3, (box) => listing(box, 200)],
  ['`ad ls`, 2,000 sessions', 8, (box) => listing(box, 2000)],
  ["The picker's first frame, 200 sessions", 3, (box) => firstFrame(box, 200)],
  ["The picker's first frame, 2,000 sessions", 8, (box) => firstFrame(box, 2000)],
];
