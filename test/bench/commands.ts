import { agentTask } from '../support/stand-in.ts';
import { inNodeStarts, timeOf } from './measure.ts';
import { hookCall } from './sessions.ts';

const judged = (command) => async (box) => {
  const agent = await agentTask(box, 'login');
  return inNodeStarts(box, () =>
    timeOf(box, '/bin/sh', ...hookCall(agent, 'PreToolUse', { tool_input: { command } })),
  );
};

export const COMMAND_BENCHMARKS = [
  ['A judged command: a commit', 3, judged('git add -A && git commit -m "feat: add login"')],
  ['A judged command: `rm -rf`', 3, judged('rm -rf dist')],
];
