import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { session } from '../support/board.ts';
import { inNodeStarts, timeOf } from './measure.ts';

const START = '2026-01-01T00:00:00.000Z';

const line = (type, content) =>
  `${JSON.stringify({ sessionId: 'big', type, message: { role: type, content }, cwd: '/src/app', timestamp: START })}\n`;

function step(id) {
  const output = 'export const user = { "name": "value", type: 1 };\n'.repeat(60);
  return (
    line('assistant', [{ type: 'tool_use', id, name: 'Bash', input: { command: 'cat src/user.ts' } }]) +
    line('user', [{ tool_use_id: id, type: 'tool_result', content: output }])
  );
}

/** 200 MB of tool calls and results. The last prompt is either the first line or near the end. */
async function bigSession(box, scale, isPromptFar) {
  const conversation = box.write(join(box.root, 'big.jsonl'), line('user', 'Add login'));
  const block = Array.from({ length: 250 }, (_, n) => step(`call-${n}`)).join('');
  // A second for each call.
  for (let size = 0, at = Date.parse(START); size < 200e6 * scale; size += block.length, at += 250_000)
    appendFileSync(conversation, block.replaceAll(START, new Date(at).toISOString()));
  if (!isPromptFar) appendFileSync(conversation, line('user', 'Add login') + step('last'));
  const record = session('big', 'running', {
    agent: 'claude',
    source: 'file',
    conversation,
    turn_began_at: isPromptFar ? START : null,
  });
  box.write(join(box.state, 'agents/big.json'), JSON.stringify(record));
  if (!(await box.ad('peek', 'big')).includes('Add login')) throw new Error('The goal was not found.');
}

const peek = (isPromptFar) => async (box, scale) => {
  await bigSession(box, scale, isPromptFar);
  const time = await inNodeStarts(box, () => timeOf(box, 'ad', ['peek', 'big']));
  const probe = box.write(
    'probe.cjs',
    "process.on('exit', () => console.error(process.resourceUsage().maxRSS));",
  );
  // Through a shell, since a process inherits the peak of the one that forked it.
  const { stderr } = await box.run('sh', ['-c', 'ad peek big; exit'], {
    env: { NODE_OPTIONS: `--require ${probe}` },
  });
  return [time, { value: Number(stderr) / 1000 }];
};

export const peekBenchmarks = [
  {
    rows: [
      ['`ad peek`, 200 MB', 10],
      ['`ad peek`: MB', 120],
    ],
    run: peek(false),
  },
  {
    rows: [
      ['`ad peek`, 200 MB that are all one turn', 10],
      ['`ad peek`, the same: MB', 120],
    ],
    run: peek(true),
  },
];
