import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../src/host/processes.ts';
import { recording } from '../support/recordings.ts';
import { ROOT } from '../support/sandbox.ts';
import { agentTask } from '../support/stand-in.ts';

const PLUGIN = join(ROOT, 'adapters/claude-code');
const { hooks } = JSON.parse(readFileSync(join(PLUGIN, 'hooks/hooks.json'), 'utf8'));
const RECORDED = recording('claude-code', 'bash-approved');
const MOST_PANES = 200;
const RULE = '─'.repeat(40);
/** Claude Code's input box, which is all that its idle screen needs. */
export const IDLE_SCREEN = `${RULE}\n❯ \n${RULE}\n`;

/** The arguments and options with which Claude Code would run the hook for a recorded event. */
export function hookCall(agent, event, fields = {}) {
  const recorded = RECORDED.find((payload) => payload.hook_event_name === event);
  const input = `${JSON.stringify({ ...recorded, session_id: agent.id, cwd: agent.env.PWD, ...fields })}\n`;
  const env = { ...agent.env, CLAUDE_PLUGIN_ROOT: PLUGIN, CLAUDE_PID: String(agent.pid) };
  return [['-c', hooks[event][0].hooks[0].command], { input, env }];
}

/** A task with an agent in it, among that many sessions in all, in a repository of that many files. */
export async function scene(box, { sessions, files = 0 }) {
  const paths = Array.from({ length: files }, (_, index) => [`src/${index % 20}/${index}.js`, `${index}\n`]);
  if (files) await box.commit(box.repo, Object.fromEntries(paths), 'feat: fill');
  await box.ad('tmux');
  const agent = await agentTask(box, 'login');
  await openPanes(box, Math.min(sessions, MOST_PANES) - 1);
  const model = { ...box.record('pane-0'), tmux_server: null, tmux_pane_id: null };
  for (let index = MOST_PANES; index < sessions; index++) {
    const session_id = `record-${index}`;
    const record = { ...model, session_id, name: session_id, state: index % 2 ? 'running' : 'question' };
    box.write(join(box.state, 'agents', `${session_id}.json`), JSON.stringify(record, null, 2));
  }
  // Until every finished turn has been notified.
  await sleep(4000);
  return agent;
}

/** Each has had a turn. With no status file, its screen is its evidence, which costs the most. */
async function openPanes(box, amount) {
  box.settings('[notifications]\nenabled = false\n');
  const script = box.write(
    join(box.root, 'agent'),
    `#!/bin/sh
printf '${IDLE_SCREEN}'
for event in SessionStart UserPromptSubmit Stop; do
  printf '{"session_id":"%s","hook_event_name":"%s","cwd":"%s","prompt":"Add a login form to the shop"}' "$1" $event "/src/$1" |
    /bin/sh ${ROOT}/shell/hook.sh claude $$
done
exec sleep 3600
`,
  );
  const ids = Array.from({ length: amount }, (_, index) => `pane-${index}`);
  for (const id of ids) await box.tmux('new-window', '-d', '-n', 'a', '-c', box.home, script, id);
  const isSettled = () =>
    readdirSync(join(box.state, 'inbox')).length === 0 && ids.every((id) => box.record(id)?.target);
  if (!(await until(isSettled, 60_000, 200))) throw new Error('The sessions did not settle.');
}
