import { join } from 'node:path';
import { workplace } from '../../support/setup.ts';
import { anthropicModel, say, use } from './anthropic-model.ts';
import { installed } from './contained.ts';

const SCRIPTS = {
  say: (text) => [[say(text)]],
  run: (command) => [[use('bash', { command })]],
  hang: () => [{ hang: true }],
  fail: (status) => [{ status: Number(status) }],
};

/** A workplace with the real pi on PATH, a made-up key and a scripted model. */
export async function withPi(files = {}) {
  const node = installed(`node-${process.platform}-${process.arch}`, 'bin/node');
  const program = installed('@earendil-works/pi-coding-agent/dist/bundle/cli.js');
  const model = await anthropicModel(SCRIPTS);
  const box = await workplace(files);
  box.write(join(box.bin, 'pi'), `#!/bin/sh\nexec "${node}" "${program}" "$@"\n`);
  const mock = { baseUrl: model.url, api: 'anthropic-messages', apiKey: 'made-up', models: [{ id: 'm' }] };
  box.write(join(box.home, '.pi/agent/models.json'), JSON.stringify({ providers: { mock } }));
  box.settings('[agents.pi]\nargs = ["--model", "mock/m"]\n');
  Object.assign(box.env, { PI_OFFLINE: '1', PI_TELEMETRY: '0' });
  return { box, model };
}
