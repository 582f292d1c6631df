import { join } from 'node:path';
import { ROOT } from '../../support/sandbox.ts';
import { workplace } from '../../support/setup.ts';
import { installed } from './contained.ts';
import { call, geminiModel } from './gemini-model.ts';

const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));

const SCRIPTS = {
  say: (text) => [{ text: text.replaceAll('\\n', '\n') }],
  run: (command) => [call('run_shell_command', { command, description: 'Run it' })],
  write: (file_path) => [call('write_file', { file_path, content: 'written\n' })],
  hang: () => [{ hang: true }],
  fail: (status) => [{ status: Number(status) }],
  ask: () => [
    call('ask_user', {
      questions: [{ question: 'Which colour?', header: 'Colour', type: 'choice', options }],
    }),
  ],
  two: () => [
    call('ask_user', {
      questions: [
        { question: 'Which colour?', header: 'Colour', type: 'choice', options },
        { question: 'Which trim?', header: 'Trim', type: 'choice', options },
      ],
    }),
  ],
  plan: () => [
    call('write_file', { file_path: 'login.md', content: '# Add login\n\n1. Test it\n' }),
    call('exit_plan_mode', { plan_filename: 'login.md' }),
  ],
  delegate: (command) => [call('invoke_agent', { agent_name: 'generalist', prompt: `@@serve ${command}` })],
  serve: (command) => [...SCRIPTS.run(command), call('complete_task', { result: 'Served.' })],
};

const SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  model: { name: 'gemini-2.5-pro' },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
};

/** A workplace with the real Gemini CLI on PATH, a made-up key and a scripted model. */
export async function withGemini({ linked = true, trusted = true, mode = 'default' } = {}) {
  const program = installed('@google/gemini-cli/bundle/gemini.js');
  const model = await geminiModel(SCRIPTS);
  const box = await workplace();
  const extension = join(ROOT, 'adapters/gemini');
  const trust = { [extension]: 'TRUST_FOLDER', ...(trusted && { [box.home]: 'TRUST_FOLDER' }) };
  box.link('gemini', program);
  configure(box, {});
  box.write(join(box.home, '.gemini/trustedFolders.json'), JSON.stringify(trust));
  box.settings(`[agents.gemini]\nargs = ["--approval-mode", "${mode}"]\n`);
  Object.assign(box.env, {
    SHELL: '/bin/bash',
    GEMINI_API_KEY: 'made-up',
    GOOGLE_GEMINI_BASE_URL: model.url,
  });
  if (linked) {
    const env = { GEMINI_CLI_NO_RELAUNCH: 'true' };
    await box.must('gemini', ['extensions', 'link', extension, '--consent'], { env, input: 'y\n' });
  }
  return { box, model };
}

export function configure(box, settings) {
  const general = { ...SETTINGS.general, ...settings.general };
  box.write(join(box.home, '.gemini/settings.json'), JSON.stringify({ ...SETTINGS, ...settings, general }));
}
