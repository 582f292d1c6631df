import {
  existsSync,
  lchownSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { list } from '../../src/app/list.ts';
import { rowAsJson } from '../../src/board/json.ts';
import { ifPresent, readText } from '../../src/host/files.ts';
import { isRunning, signal, until } from '../../src/host/processes.ts';
import { findProgram } from '../../src/host/programs.ts';
import { contextIn } from './context.ts';

export const ROOT = resolve(import.meta.dirname, '../..');
const OWN_ENTRY = join(ROOT, 'bin/ad.cjs');
/** Set AD_TEST_ENTRY to test a build other than this checkout's. */
export const ENTRY = process.env.AD_TEST_ENTRY ?? OWN_ENTRY;

/** A throwaway HOME, repository and tmux server, with an environment built from nothing. */
export class Sandbox {
  // Short, because a socket's path is limited to about 100 bytes.
  root = realpathSync(mkdtempSync(join(existsSync('/tmp') ? '/tmp' : tmpdir(), 'ad-')));
  bin = join(this.root, 'bin');
  otherSockets = [];
  env = {
    PATH: `${this.bin}:/usr/bin:/bin`,
    SHELL: '/bin/sh',
    TERM: 'xterm-256color',
    LANG: 'C.UTF-8',
    TMPDIR: join(this.root, 'tmp'),
    TMUX_TMPDIR: this.root,
    GIT_CONFIG_NOSYSTEM: '1',
  };

  /** `user` is the `uid` and `gid` to run everything as, which only root can ask for. */
  constructor({ home = 'home', repo = 'app', user = undefined } = {}) {
    this.user = user;
    this.home = join(this.root, home);
    this.state = join(this.home, '.agent-dashboard');
    this.repo = join(this.home, repo);
    this.socket = join(this.root, `tmux-${user?.uid ?? process.getuid()}`, 'default');
    this.env.HOME = this.home;
    for (const folder of [this.home, this.bin, this.env.TMPDIR]) mkdirSync(folder);
    mkdirSync(dirname(this.socket), { mode: 0o700 });
    for (const folder of [this.env.TMPDIR, dirname(this.socket)]) this.handOver(folder);
    this.link('node', process.execPath);
    for (const name of ['git', 'tmux', 'npm']) this.link(name, findProgram(name));
    this.link('ad', ENTRY);
    // No test may notify the desktop of whoever runs it.
    for (const name of ['notify-send', 'osascript']) this.write(join(this.bin, name), '#!/bin/sh\n');
    this.write(
      join(this.home, '.gitconfig'),
      '[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n',
    );
    // No machine-wide start-up files, and the same prompt everywhere.
    this.write(
      join(this.home, '.tmux.conf'),
      'set -g default-command /bin/sh\nset -g escape-time 0\nset -g assume-paste-time 0\n',
    );
  }

  /** Gives a path, and the folders that lead to it, to the sandbox's user. */
  handOver(path) {
    if (!this.user || !path.startsWith(this.root)) return;
    lchownSync(path, this.user.uid, this.user.gid);
    this.handOver(dirname(path));
  }

  link(name, target) {
    rmSync(join(this.bin, name), { force: true });
    symlinkSync(target, join(this.bin, name));
  }

  /** Paths are relative to the repository. A script is made executable. */
  write(path, text) {
    const file = resolve(this.repo, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode: String(text).startsWith('#!') ? 0o755 : 0o644 });
    this.handOver(file);
    return file;
  }

  read(path) {
    return readFileSync(resolve(this.repo, path), 'utf8');
  }

  settings(text) {
    this.write(join(this.state, 'settings.toml'), text);
  }

  worktree(name, ...path) {
    return join(this.home, 'worktrees', basename(this.repo), name, ...path);
  }

  /** Runs a program to its end, whatever its exit code. */
  run(program, args, { cwd = this.repo, env = {}, ...options } = {}) {
    const stdin = options.input === undefined ? { stdin: 'ignore' } : {};
    const where = existsSync(cwd) ? cwd : this.home;
    return execa(program, args, {
      cwd: where,
      env: { ...this.env, ...env },
      extendEnv: false,
      reject: false,
      all: true,
      ...this.user,
      ...stdin,
      ...options,
    });
  }

  /** Runs a program that must succeed, and returns what it printed. */
  async must(program, args, options) {
    const result = await this.run(program, args, options);
    if (result.failed)
      throw new Error(`${program} ${args.join(' ').slice(0, 200)}: ${result.all || result.message}`);
    return result.stdout;
  }

  tryAd(...args) {
    return this.run('ad', args);
  }

  ad(...args) {
    return this.must('ad', args);
  }

  git(...args) {
    return this.must('git', args);
  }

  tmux(...args) {
    return this.must('tmux', ['-u', '-S', this.socket, ...args]);
  }

  async initRepo(files = {}, directory = this.repo) {
    await this.must('git', ['init', '-q', directory]);
    await this.commit(directory, { 'README.md': 'app\n', ...files }, 'chore: start');
  }

  /** Commits files without running any hook. */
  async commit(directory, files, message) {
    for (const [path, text] of Object.entries(files)) this.write(join(directory, path), text);
    await this.git('-C', directory, 'add', '-A');
    await this.must('git', ['-C', directory, 'commit', '-q', '--no-verify', '-m', message], {
      env: { AD_LANDING: '1' },
    });
  }

  /** Starts the user's own tmux, and makes later commands run as if typed in its first pane. */
  async enterTmux() {
    const format = '#{socket_path},#{pid},0 #{pane_id}';
    const created = await this.tmux(
      'new-session',
      '-dP',
      '-F',
      format,
      '-s',
      'work',
      '-x',
      '140',
      '-y',
      '39',
    );
    [this.env.TMUX, this.env.TMUX_PANE] = created.split(' ');
  }

  /** Whether its `ad` is this code, with the same user, clock and disks. */
  get isLikeThisProcess() {
    const isOwn = ifPresent(() => realpathSync(join(this.bin, 'ad'))) === OWN_ENTRY;
    return isOwn && !this.user && !this.env.NODE_OPTIONS && this.state.startsWith(this.root);
  }

  /** What `ad ls --json` prints. Tests ask for it all the time, so it takes a process only where that could matter. */
  async rows(...flags) {
    if (!this.isLikeThisProcess || flags.includes('--git'))
      return JSON.parse(await this.ad('ls', '--json', ...flags));
    const rows = await list(contextIn(this), { all: flags.includes('--all') });
    return JSON.parse(JSON.stringify(rows.map(rowAsJson)));
  }

  async row(name) {
    const named = (await this.rows('--all')).filter((row) => row.name === name);
    // A session that outlived a task's removal has no task, and goes by the name of its folder.
    return named.find(({ kind }) => kind) ?? named[0];
  }

  /** A session as the watcher stored it. */
  record(id) {
    return JSON.parse(readText(join(this.state, 'agents', `${id}.json`)) ?? 'null');
  }

  screen(pane) {
    return this.tmux('capture-pane', '-p', '-t', pane);
  }

  windows() {
    return this.tmux('list-windows', '-a', '-F', '#{window_name}').then((names) => names.split('\n'));
  }

  get watcherPid() {
    return Number(readText(join(this.state, 'watcher.pid')));
  }

  async dispose() {
    // With no way to reach ad, a dying agent's last hook starts no new watcher.
    // Not its folder: a watcher that is starting may write there, and a throw would leave everything running.
    for (const path of [join(this.bin, 'ad'), join(this.state, 'bin/ad')])
      ifPresent(() => rmSync(path, { force: true }));
    const inPanes = await this.paneProcesses();
    for (const socket of [this.socket, ...this.otherSockets])
      await this.run('tmux', ['-S', socket, 'kill-server']);
    for (const pid of inPanes) signal(pid, 'SIGKILL');
    const starting = Number(readText(join(this.state, 'watcher.starting')));
    const ours = [this.watcherPid, starting].filter(isRunning);
    for (const pid of ours) signal(pid, 'SIGKILL');
    for (const pid of await this.jobs()) signal(-pid, 'SIGKILL');
    await until(() => !ours.some(isRunning), 300);
    await until(() => this.erase(), 10_000, 100);
  }

  /** The processes in which its watchers do background work. */
  async jobs() {
    const withEnvironments = await this.must('ps', ['axeww', '-o', 'pid=', '-o', 'command=']);
    return withEnvironments
      .split('\n')
      .filter((line) => line.includes('/ad.cjs job ') && line.includes(`AGENT_DASHBOARD_DIR=${this.state}`))
      .map((line) => Number.parseInt(line, 10));
  }

  /** Everything that runs in the sandbox's own panes. */
  async paneProcesses() {
    const listed = await this.run('tmux', ['-S', this.socket, 'list-panes', '-a', '-F', '#{pane_pid}']);
    const pids = new Set(listed.stdout.split('\n').filter(Boolean).map(Number));
    const table = (await this.must('ps', ['-A', '-o', 'pid=', '-o', 'ppid='])).split('\n');
    const pairs = table.map((line) => line.trim().split(/\s+/).map(Number));
    for (const pid of pids) for (const [child, parent] of pairs) if (parent === pid) pids.add(child);
    return pids;
  }

  erase() {
    try {
      rmSync(this.root, { recursive: true, force: true });
      return true;
    } catch {
      // An agent that is shutting down still writes to its folder.
      return false;
    }
  }
}
