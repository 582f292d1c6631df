import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { workplace } from '../../support/setup.ts';
import { anthropicModel, say, use } from './anthropic-model.ts';
import { installed } from './contained.ts';

const bash = (command) => use('Bash', { command, description: 'Run it' });
const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));

const SCRIPTS = {
  say: (text) => [[say(text.replaceAll('\\n', '\n'))]],
  run: (command) => [[bash(command)]],
  // It takes the advice that comes with a conflict, and keeps its own side.
  rebase: (_, request) => [
    [
      bash(
        `${JSON.stringify(request.messages)
          .match(/git rebase [\w/]+/g)
          .at(-1)} -X theirs`,
      ),
    ],
  ],
  hang: () => [{ hang: true }],
  fail: (status) => [{ status: Number(status) }],
  ask: () => [
    [
      use('AskUserQuestion', {
        questions: [{ question: 'Which colour?', header: 'Colour', multiSelect: false, options }],
      }),
    ],
  ],
  two: () => [
    [
      use('AskUserQuestion', {
        questions: [
          { question: 'Which colour?', header: 'Colour', multiSelect: false, options },
          { question: 'Which trim?', header: 'Trim', multiSelect: true, options },
        ],
      }),
    ],
  ],
  plan: (_, request) => {
    const file_path = JSON.stringify(request)
      .match(/\/[\w./-]*\/plans\/[\w-]+\.md/g)
      ?.at(-1);
    return [[use('Write', { file_path, content: '# Add login\n\n1. Test it\n' })], [use('ExitPlanMode', {})]];
  },
  delegate: (command) => [
    [
      use('Agent', {
        description: 'Look around',
        prompt: `@@run ${command}`,
        subagent_type: 'general-purpose',
      }),
    ],
  ],
};

/** A workplace with the real Claude Code on PATH, a made-up key and a scripted model. */
export async function withClaude(
  files = {},
  { trusted = true, mode = 'manual', scripts = {}, box: given = undefined } = {},
) {
  const program = installed('@anthropic-ai', `claude-code-${process.platform}-${process.arch}`, 'claude');
  const model = await anthropicModel({ ...SCRIPTS, ...scripts });
  const box = given ?? (await workplace(files));
  box.link('claude', program);
  const projects = trusted ? { [box.repo]: { hasTrustDialogAccepted: true } } : {};
  box.write(join(box.home, '.claude.json'), JSON.stringify({ hasCompletedOnboarding: true, projects }));
  box.settings(`[agents.claude]\nargs = ["--permission-mode", "${mode}"]\n`);
  Object.assign(box.env, {
    SHELL: '/bin/bash',
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_AUTH_TOKEN: 'made-up',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
    CLAUDE_CODE_TMPDIR: box.env.TMPDIR,
    XDG_RUNTIME_DIR: box.env.TMPDIR,
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
  });
  return { box, model };
}

/** Answers a dialog by hand. Claude Code ignores keys for a moment after it draws one. */
export async function answerByHand(box, pane, ...keys) {
  await expect.poll(() => box.screen(pane)).toMatch(/esc to cancel/);
  await sleep(700);
  await box.tmux('send-keys', '-t', pane, ...keys);
}

export function configure(box, file, values) {
  return box.write(
    join(box.env.CLAUDE_CONFIG_DIR ?? join(box.home, '.claude'), file),
    JSON.stringify(values),
  );
}
