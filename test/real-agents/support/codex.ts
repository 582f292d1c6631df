import { join } from 'node:path';
import { expect } from 'vitest';
import { workplace } from '../../support/setup.ts';
import { installed } from './contained.ts';
import { call, callInCode, responsesModel, say } from './openai-responses-model.ts';

export const shell = (cmd, more) => callInCode('exec_command', { cmd, yield_time_ms: 30_000, ...more });
const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
const spawn = (message) =>
  call('spawn_agent', { task_name: 'child', message, fork_turns: 'none' }, 'collaboration');

const SCRIPTS = {
  say: (text) => [say(text.replaceAll('\\n', '\n'))],
  run: (command) => [shell(command)],
  escalate: (command) => [
    shell(command, { sandbox_permissions: 'require_escalated', justification: 'It needs more room.' }),
  ],
  hang: () => [{ hang: true }],
  fail: (status) => [{ status: Number(status) }],
  ask: () => [
    call('request_user_input', {
      questions: [{ id: 'colour', header: 'Colour', question: 'Which colour?', options }],
    }),
  ],
  two: () => [
    call('request_user_input', {
      questions: ['colour', 'trim'].map((id) => ({ id, header: id, question: `Which ${id}?`, options })),
    }),
  ],
  plan: () => [say('Here it is.\n<proposed_plan>\n# Add login\n1. Test it\n</proposed_plan>')],
  delegate: (command) => [
    spawn(`@@escalate ${command}`),
    call('wait_agent', { timeout_ms: 120_000 }, 'collaboration'),
  ],
  detach: (command) => [spawn(`@@run ${command}`)],
};

const configFor = (url) => `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 0

# The repository is under /tmp, which the sandbox would otherwise open whole.
[sandbox_workspace_write]
exclude_slash_tmp = true
`;

/** A workplace with the real Codex on PATH, a made-up key and a scripted model. */
export async function withCodex(files = {}, { trusted = true, config = '', scripts = {} } = {}) {
  const program = installed('@openai', 'codex', 'bin', 'codex.js');
  const model = await responsesModel({ ...SCRIPTS, ...scripts });
  const box = await workplace(files);
  box.link('codex', program);
  const trust = trusted ? `[projects."${box.repo}"]\ntrust_level = "trusted"\n` : '';
  box.write(join(box.home, '.codex/config.toml'), `${config}\n${configFor(model.url)}${trust}`);
  Object.assign(box.env, { SHELL: '/bin/bash', SCRIPTED_API_KEY: 'made-up' });
  return { box, model };
}

/** Opens Codex in a new pane, as a person would, and accepts the review of the plugin's hooks. */
export async function reviewHooks(box) {
  const pane = await box.tmux(
    'new-window',
    '-dP',
    '-F',
    '#{pane_id}',
    '-c',
    box.repo,
    '-e',
    'SCRIPTED_API_KEY=made-up',
    'codex --no-daemon',
  );
  await expect.poll(() => box.screen(pane)).toContain('Trust all and continue');
  const [, key] = /(\d)\. Trust all/.exec(await box.screen(pane));
  await box.tmux('send-keys', '-t', pane, key, 'Enter');
  await expect.poll(() => box.read(join(box.home, '.codex/config.toml'))).toContain('trusted_hash');
  await box.tmux('kill-pane', '-t', pane);
}
