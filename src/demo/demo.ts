import { spawnSync } from 'node:child_process';
import { Failure } from '../errors.ts';
import { shipped } from '../host/installation.ts';
import { until } from '../host/processes.ts';
import { shellLine } from '../text/shell.ts';
import { tmuxArguments } from '../tmux/run.ts';
import { type Stage, withStage } from './stage.ts';

type Print = (text: string) => void;

/** `shell/demo-agent.sh` plays each of these by its name, up to this state. */
const TASKS = [
  { kind: 'feature', name: 'login', prompt: 'Add a login form', state: 'permission' },
  { kind: 'feature', name: 'search', prompt: 'Search the catalogue', state: 'question' },
  { kind: 'refactor', name: 'cart', prompt: 'Split up the cart', state: 'running' },
  { kind: 'fix', name: 'prices', prompt: 'Round prices to cents', state: 'idle_prompt' },
];
const PATIENCE_MS = 60_000;

export async function runDemo({ interactive, print }: { interactive: boolean; print: Print }): Promise<void> {
  await withDemo((stage) => (interactive ? attach(stage) : playThrough(stage, print)));
  print('The demo is over, and has left nothing behind.');
}

/** Starts the scripted agents, and removes their world however the visit ends. */
export function withDemo<T>(visit: (stage: Stage) => T | Promise<T>): Promise<T> {
  return withStage(async (stage) => {
    await openShop(stage);
    for (const command of ['tmux', 'trust', 'init']) await stage.require('ad', [command]);
    for (const { kind, name, prompt } of TASKS)
      await stage.require('ad', ['new', kind, name, '-d', '-p', prompt]);
    return visit(stage);
  });
}

/** A repository with a remote, where `claude` is a scripted agent. */
export async function openShop(stage: Stage): Promise<void> {
  stage.env.DEMO_HOOK = shipped('shell', 'hook.sh');
  stage.write('.gitconfig', '[user]\nname = Demo\nemail = demo@example.com\n');
  stage.write('.zshrc', '');
  stage.write(
    '.agent-dashboard/settings.toml',
    `agent = "claude"\n\n[notifications]\nenabled = false\n\n[agents.claude]\ncommand = ${JSON.stringify(shipped('shell', 'demo-agent.sh'))}\n`,
  );
  stage.write('shop/.ad.toml', '[test]\ncommand = "sh test.sh"\n');
  stage.write('shop/test.sh', '! grep -n TODO ./*.js\n');
  stage.write('shop/shop.js', 'export const shop = {};\n');
  for (const args of [
    ['init', '-b', 'main'],
    ['add', '.'],
    ['commit', '-m', 'chore: open the shop'],
    ['init', '--bare', '-b', 'main', '../origin.git'],
    ['remote', 'add', 'origin', '../origin.git'],
    ['push', '-u', 'origin', 'main'],
  ]) {
    await stage.require('git', args);
  }
  await stage.startTmux(['/bin/sh', '-c', 'cat "$0"; exec "$SHELL"', shipped('shell', 'demo-welcome.txt')]);
}

/** Waits until each agent has played as far as it goes by itself. */
export async function settle(stage: Stage): Promise<void> {
  for (const { name, state } of TASKS) await reach(stage, name, state);
}

function attach({ socket, env }: Stage): void {
  spawnSync('tmux', tmuxArguments(socket, [['attach-session']]), {
    stdio: 'inherit',
    env: { ...env, TMUX: undefined },
  });
}

async function playThrough(stage: Stage, print: Print): Promise<void> {
  const show = async (expected: 'works' | 'refused', [program = '', ...args]: string[]) => {
    const { ok, output } = await stage.run(program, args);
    print(`$ ${shellLine([program, ...args])}\n${output}\n`);
    if (ok !== (expected === 'works')) throw new Failure('The demo did not go as written.');
  };

  await settle(stage);
  print('# Four scripted agents are at work, each in its own worktree and tmux window.\n');
  await show('works', ['ad', 'ls']);
  print('# This is what the status line says.\n');
  await show('works', ['ad', 'status']);

  print('# We approve what login asks for. Its work cannot be removed by accident.\n');
  await show('works', ['ad', 'approve', 'login']);
  await reach(stage, 'login', 'idle_prompt');
  await show('refused', ['ad', 'rm', 'login']);

  print('# We review it, and the agent deals with our comment. At a terminal, a screen does all this.\n');
  await show('works', ['ad', 'diff', 'login']);
  await show('works', ['ad', 'comment', 'login', 'login.js:3', 'Refuse unknown users']);
  await show('works', ['ad', 'review', 'login', '--send']);
  await show('works', ['ad', 'wait', 'login']);
  await show('works', ['ad', 'diff', 'login', '--turn', 'last']);

  print('# We have it landed. The tests allow no TODO, so it goes back to its agent first.\n');
  await show('works', ['ad', 'merge', 'login', '--auto', '--push']);
  await reach(stage, 'login', undefined);
  await show('works', ['ad', 'log', 'login']);

  print('# Work reaches main only that way.\n');
  await show('refused', ['git', 'commit', '--allow-empty', '-m', 'feat: skip the queue']);
  await show('works', ['ad', 'ls']);
}

/** With no state, until the task has gone. */
async function reach(stage: Stage, name: string, state: string | undefined): Promise<void> {
  const isThere = async () => {
    const rows: { name: string; state: string }[] = JSON.parse(await stage.require('ad', ['ls', '--json']));
    return rows.find((row) => row.name === name)?.state === state;
  };
  if (!(await until(isThere, PATIENCE_MS, 100)))
    throw new Failure(`In the demo, ${name} never ${state ? `reached "${state}"` : 'landed'}.`);
}
