import { join } from 'node:path';
import { workplace } from '../../support/setup.ts';
import { anthropicModel, say, use } from './anthropic-model.ts';
import { installed } from './contained.ts';

const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));

const thinking = (budgetTokens) => ({ thinking: { type: 'enabled', budgetTokens } });

const SCRIPTS = {
  say: (text) => [[say(text)]],
  run: (command) => [[use('bash', { command, description: 'Run it' })]],
  hang: () => [{ hang: true }],
  fail: (status) => [{ status: Number(status) }],
  two: () => [
    [
      use('question', {
        questions: [
          { question: 'Which colour?', header: 'Colour', options },
          { question: 'Which trim?', header: 'Trim', multiple: true, options },
        ],
      }),
    ],
  ],
  ask: () => [[use('question', { questions: [{ question: 'Which colour?', header: 'Colour', options }] })]],
  delegate: (command) => [
    [use('task', { description: 'Look around', prompt: `@@run ${command}`, subagent_type: 'general' })],
  ],
};

/** A workplace with the real OpenCode on PATH, a made-up key and a scripted model. */
export async function withOpenCode() {
  const program = installed(`opencode-${process.platform}-${process.arch}`, 'bin/opencode');
  const model = await anthropicModel(SCRIPTS);
  const box = await workplace();
  box.link('opencode', program);
  const mock = {
    npm: '@ai-sdk/anthropic',
    options: { baseURL: `${model.url}/v1`, apiKey: 'made-up' },
    models: { m: { variants: { deep: thinking(4321), low: thinking(1111), high: thinking(3333) } } },
  };
  box.write(
    join(box.home, '.config/opencode/opencode.json'),
    JSON.stringify({ share: 'disabled', model: 'mock/m', enabled_providers: ['mock'], provider: { mock } }),
  );
  // OpenCode waits for npm to install its plugin types, unless they seem to be there.
  const dependencies = { '@opencode-ai/plugin': '*' };
  box.write(join(box.home, '.config/opencode/node_modules/.keep'), '');
  box.write(
    join(box.home, '.config/opencode/package-lock.json'),
    JSON.stringify({ packages: { '': { dependencies } } }),
  );
  Object.assign(box.env, {
    // Here rather than in the file, so that every dialog shows that it survived the merge.
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ permission: { bash: 'ask' } }),
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    npm_config_registry: model.url,
    npm_config_offline: 'true',
  });
  return { box, model };
}
