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
const PATIENCE_MS = 30_000;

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

async function openShop(stage: Stage): Promise<void> {
  stage.env.DEMO_HOOK = shipped('shell', 'hook.sh');
  stage.write('.gitconfig', '[user]\nname = Demo\nemail = demo@example.com\n');
  stage.write('.zshrc', '');
  stage.write(
    '.agent-dashboard/settings.toml',
    `[notifications]\nenabled = false\n\n[agents.claude]\ncommand = ${JSON.stringify(shipped('shell', 'demo-agent.sh'))}\n`,
  );
  stage.write('shop/.ad.toml', '[test]\ncommand = "sh test.sh"\n');
  stage.write('shop/test.sh', '! grep -n TODO ./*.js\n');
  stage.write('shop/shop.js', 'export const shop = {};\n');
  for (const args of [
    ['init', '-b', 'main'],
    ['add', '.'],
    ['commit', '-m', 'chore: open the shop'],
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
  const show = async (expected: 'works' | 'refused', [program = '', ...args]: string[], cwd?: string) => {
    const { ok, output } = await stage.run(program, args, cwd);
    print(`$ ${shellLine([program, ...args])}\n${output}\n`);
    if (ok !== (expected === 'works')) throw new Failure('The demo did not go as written.');
  };
  const login = stage.worktree('login');

  await settle(stage);
  print('# Four scripted agents are at work, each in its own worktree and tmux window.\n');
  await show('works', ['ad', 'ls']);
  print('# This is what the status line says.\n');
  await show('works', ['ad', 'status']);

  print('# We approve what login asks for. It writes its file, and we commit that.\n');
  await show('works', ['ad', 'approve', 'login']);
  await reach(stage, 'login', 'idle_prompt');
  await show('refused', ['ad', 'rm', 'login']);
  await stage.run('git', ['add', '.'], login);
  await show('refused', ['git', 'commit', '-m', 'stuff'], login);
  await show('works', ['git', 'commit', '-m', 'feat: add login'], login);

  print('# It left a TODO, which the tests do not allow. We mend that.\n');
  await show('refused', ['ad', 'merge', 'login']);
  stage.write('worktrees/shop/login/login.js', 'export const login = (user) => user.isKnown;\n');
  await show('works', ['git', 'commit', '-am', 'fix: check the user'], login);
  await show('works', ['ad', 'merge', 'login']);

  print('# Work reaches main only that way.\n');
  await show('refused', ['git', 'commit', '--allow-empty', '-m', 'feat: skip the queue']);
  await show('works', ['ad', 'ls']);
}

async function reach(stage: Stage, name: string, state: string): Promise<void> {
  const isThere = async () => {
    const rows: { name: string; state: string }[] = JSON.parse(await stage.require('ad', ['ls', '--json']));
    return rows.some((row) => row.name === name && row.state === state);
  };
  if (!(await until(isThere, PATIENCE_MS, 100)))
    throw new Failure(`In the demo, ${name} never reached "${state}".`);
}
