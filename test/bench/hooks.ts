import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inNodeStarts, timeOf } from './measure.ts';
import { hookCall, scene } from './scene.ts';

const usual = (box, scale) => scene(box, { sessions: 20 * scale, files: 100 * scale });

async function toolCall(box, scale) {
  const agent = await usual(box, scale);
  const tool_response = { stdout: 'a line of output\n'.repeat(60 * scale) };
  const both = (command) =>
    inNodeStarts(box, async () => {
      const time = (event, more) =>
        timeOf(box, '/bin/sh', ...hookCall(agent, event, { tool_input: { command }, ...more }));
      const before = time('PreToolUse');
      await sleep(30);
      return before + time('PostToolUse', { tool_response });
    });
  return [await both('npm test -- login'), await both('git diff --stat | grep "src"')];
}

async function judged(box, scale) {
  const agent = await usual(box, scale);
  const body = 'It checks the user against the database.\n'.repeat(scale);
  const time = (command) =>
    inNodeStarts(box, () =>
      timeOf(box, '/bin/sh', ...hookCall(agent, 'PreToolUse', { tool_input: { command } })),
    );
  return [await time(`git add -A && git commit -m "feat: add login\n\n${body}"`), await time('rm -rf dist')];
}

/** Timed as git runs them in a task's worktree. */
async function gitHooks(box, scale) {
  await usual(box, scale);
  const time = (hook, message) => {
    const file = message ? [box.write(join(box.root, 'message'), message)] : [];
    const args = ['hook', 'run', hook, '--', ...file];
    return inNodeStarts(box, () => timeOf(box, 'git', args, { cwd: box.worktree('login') }));
  };
  return [
    await time('pre-commit'),
    await time('commit-msg', 'feat: add login\n'),
    await time('commit-msg', `feat: add login\n\n${'# A comment\n'.repeat(10 * scale)}`),
  ];
}

export const hookBenchmarks = [
  {
    rows: [
      ['Both hooks of an ordinary tool call', 0.35],
      ['The same, for a command that the hook must look into', 0.35],
    ],
    run: toolCall,
  },
  {
    rows: [
      ['A judged command: `git commit`', 3],
      ['A judged command: `rm -rf`', 3],
    ],
    run: judged,
  },
  {
    rows: [
      ['git hook: pre-commit', 3],
      ['git hook: commit-msg', 3],
      ['git hook: commit-msg, from an editor', 3],
    ],
    run: gitHooks,
  },
];
