import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { Failure } from '../errors.ts';
import { caller, INTERRUPTS } from '../host/caller.ts';
import { readText, realPath } from '../host/files.ts';
import { shipped } from '../host/installation.ts';
import { isRunning, signal, until } from '../host/processes.ts';
import { userShell } from '../host/programs.ts';
import { tmux, tryTmux } from '../tmux/run.ts';

/** Does the work on a new stage, and removes that however the work ends. */
export async function withStage<T>(work: (stage: Stage) => Promise<T>): Promise<T> {
  const stage = new Stage();
  const abandon = () => void stage.strike().finally(() => process.exit(1));
  for (const name of INTERRUPTS) process.once(name, abandon);
  try {
    return await work(stage);
  } finally {
    await stage.strike();
    for (const name of INTERRUPTS) process.off(name, abandon);
  }
}

/** A home and a tmux server to run `ad` in. Nothing of the user's is read or changed. */
export class Stage {
  private readonly root = realPath(mkdtempSync(join(tmpdir(), 'ad-demo-')));
  private readonly state = join(this.root, '.agent-dashboard');
  readonly socket = join(this.root, 'tmux');
  readonly repository = join(this.root, 'shop');
  readonly env: Record<string, string> = {
    HOME: this.root,
    PATH: [join(this.state, 'bin'), caller().env.PATH].join(delimiter),
    SHELL: userShell(),
    TERM: caller().env.TERM ?? 'xterm-256color',
    LANG: caller().env.LANG ?? 'C.UTF-8',
    GIT_CONFIG_NOSYSTEM: '1',
  };

  /** Starts tmux with one pane, and makes all that is run afterwards use it. */
  async startTmux(command: string[]): Promise<void> {
    mkdirSync(this.repository, { recursive: true });
    const session = [
      'new-session',
      '-dP',
      '-F',
      '#{pid}',
      '-s',
      'demo',
      '-n',
      'shop',
      '-x',
      '120',
      '-y',
      '32',
    ];
    const server = await tmux(this.socket, [['-f', '/dev/null', ...session, ...command]], {
      cwd: this.repository,
      env: this.env,
    });
    this.env.TMUX = `${this.socket},${server},0`;
    await tmux(this.socket, [
      ['set-option', '-g', 'status-right', ''],
      ['set-option', '-g', 'escape-time', '10'],
    ]);
  }

  write(path: string, text: string): void {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    writeFileSync(join(this.root, path), text);
  }

  async run(program: string, args: string[]): Promise<{ ok: boolean; output: string }> {
    const [file, ...first] = program === 'ad' ? [process.execPath, shipped('bin', 'ad.cjs')] : [program];
    const options = {
      cwd: this.repository,
      env: this.env,
      extendEnv: false,
      stdin: 'ignore',
      all: true,
      reject: false,
    } as const;
    const { failed, all } = await execa(file ?? program, [...first, ...args], options);
    return { ok: !failed, output: (all ?? '').replaceAll(this.root, '~') };
  }

  async require(program: string, args: string[]): Promise<string> {
    const { ok, output } = await this.run(program, args);
    if (ok) return output;
    throw new Failure(`The demo could not run: ${program} ${args[0]}`, { details: output.split('\n') });
  }

  async strike(): Promise<void> {
    // With no launcher, a last hook starts no new watcher.
    rmSync(join(this.state, 'bin'), { recursive: true, force: true });
    await tryTmux(this.socket, [['kill-server']]).catch(() => {});
    for (const file of ['watcher.starting', 'watcher.pid']) {
      const watcher = Number(readText(join(this.state, file)));
      if (isRunning(watcher)) signal(watcher, 'SIGTERM');
      await until(() => !isRunning(watcher), 3000);
    }
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
