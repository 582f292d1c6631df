import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { networkInterfaces, userInfo } from 'node:os';
import { join } from 'node:path';
import { namesIn, readText } from '../../src/host/files.ts';
import { childrenOf, signal, until } from '../../src/host/processes.ts';
import { Sandbox } from './sandbox.ts';

export const SSHD = '/usr/sbin/sshd';

async function freePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** The words that run a program in the client's own network namespace, which has only loopback. */
async function isolate(client) {
  if (
    Object.values(networkInterfaces())
      .flat()
      .every(({ internal }) => internal)
  )
    return [];
  // It ends with its input, and so with the tests at the latest.
  const holder = spawn('unshare', ['--net', 'sh', '-c', 'ip link set lo up && echo && exec cat'], {
    env: { PATH: '/usr/bin:/bin:/usr/sbin:/sbin' },
  });
  await once(holder.stdout, 'data');
  const dispose = client.dispose.bind(client);
  client.dispose = () => dispose().finally(() => holder.stdin.end());
  return ['nsenter', `--net=/proc/${holder.pid}/ns/net`];
}

const makeKey = (box, file) =>
  box.must('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', 'made-up', '-f', file]);

/**
 * A real sshd on loopback, with a home of its own that has no ad, no git identity and a bare PATH.
 * Its login prints a banner, and only its profile finds Node.
 */
export class TestHost extends Sandbox {
  log = '';

  static async start(client, name, { shell = '/bin/sh', env = {} } = {}) {
    client.isolation ??= await isolate(client);
    const host = new TestHost();
    Object.assign(host, { client, name, port: await freePort() });
    for (const path of [join(host.home, '.gitconfig'), join(host.bin, 'ad')]) rmSync(path);
    const key = join(client.root, `${name}.key`);
    await Promise.all([makeKey(client, key), makeKey(client, join(host.root, 'host.key'))]);
    host.authorized = host.write(join(host.root, 'authorized'), client.read(`${key}.pub`));
    host.write(join(host.home, '.profile'), `PATH=${host.bin}:$PATH\nexport SECRET=from-profile\n`);
    host.write(
      join(host.home, '.config/fish/config.fish'),
      `status is-login; and set -x PATH ${host.bin} $PATH\n`,
    );
    const variables = Object.entries({ ...host.env, PATH: '/usr/bin:/bin', SHELL: shell, ...env }).filter(
      ([name]) => name !== 'TERM',
    );
    // sshd would take the home folder and the shell from the password file.
    host.login = host.write(
      join(host.root, 'login'),
      `#!/bin/sh
cd ${host.home} && printf 'Welcome!\\nNo line break'
exec env -i TERM="$TERM" ${variables.map(([name, value]) => `${name}='${value}'`).join(' ')} ${shell} -c "$SSH_ORIGINAL_COMMAND"
`,
    );
    const config = {
      ...{ ListenAddress: `127.0.0.1:${host.port}`, HostKey: join(host.root, 'host.key'), PidFile: 'none' },
      ...{ AuthorizedKeysFile: host.authorized, StrictModes: 'no', UsePAM: 'no', PermitUserRC: 'no' },
      ...{ PasswordAuthentication: 'no', KbdInteractiveAuthentication: 'no' },
      ...{ SetEnv: `HOME=${host.home}`, ForceCommand: host.login },
    };
    const lines = (table) =>
      Object.entries(table)
        .map((pair) => `${pair.join(' ')}\n`)
        .join('');
    host.write(join(host.root, 'sshd_config'), lines(config));

    const known = client.write(
      join(client.root, `${name}.known`),
      `[127.0.0.1]:${host.port} ${host.read(join(host.root, 'host.key.pub'))}`,
    );
    const file = join(client.root, 'ssh_config');
    const entry = {
      ...{ Host: name, HostName: '127.0.0.1', Port: host.port, User: userInfo().username, IdentityFile: key },
      ...{ IdentitiesOnly: 'yes', UserKnownHostsFile: known, GlobalKnownHostsFile: '/dev/null' },
    };
    client.write(file, (readText(file) ?? '') + lines(entry));
    // ssh ignores $HOME.
    client.write(
      join(client.bin, 'ssh'),
      `#!/bin/sh\nexec ${client.isolation.join(' ')} /usr/bin/ssh -F ${file} "$@"\n`,
    );
    await host.up();
    return host;
  }

  async up() {
    if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
    this.log = '';
    const [program, ...args] = [
      ...this.client.isolation,
      SSHD,
      '-D',
      '-e',
      '-f',
      join(this.root, 'sshd_config'),
    ];
    this.sshd = spawn(program, args, {
      env: {},
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.sshd.stderr.on('data', (text) => {
      this.log += text;
    });
    if (!(await until(() => this.log.includes('Server listening'), 20_000))) throw new Error(this.log);
  }

  /** The listener, and the processes of its connections. */
  async servers() {
    const pids = new Set([this.sshd.pid]);
    for (const pid of pids)
      for (const child of await childrenOf(pid))
        if (readText(`/proc/${child}/comm`)?.startsWith('sshd')) pids.add(child);
    return [...pids];
  }

  async signalAll(name) {
    for (const pid of await this.servers()) signal(pid, name);
  }

  /** Cuts every connection, and takes no new one. Whatever runs there goes on. */
  async down() {
    await this.signalAll('SIGKILL');
    await until(() => this.sshd.signalCode !== null || this.sshd.exitCode !== null, 20_000);
  }

  /** Where the client's ad has put its things. */
  get place() {
    return join(this.home, '.ad-host', namesIn(join(this.home, '.ad-host'))[0] ?? 'none');
  }

  worktree(name, ...path) {
    const mirror = namesIn(join(this.place, 'repos')).find((each) => !each.endsWith('.git'));
    return join(this.place, 'repos', mirror ?? 'none', name, ...path);
  }

  /** Ends all that runs there, as a loss of power would. */
  async crash() {
    await this.down();
    this.state = join(this.place, 'state');
    this.socket = join(this.place, `tmux-${process.getuid()}`, 'default');
    const server = Number((await this.run('tmux', ['-S', this.socket, 'display', '-p', '#{pid}'])).stdout);
    const panes = await this.paneProcesses();
    const listed = await this.must('ps', ['axeww', '-o', 'pid=', '-o', 'command=']);
    const others = listed.split('\n').filter((line) => line.includes(`AGENT_DASHBOARD_DIR=${this.state}`));
    for (const pid of [...others.map((line) => Number.parseInt(line, 10)), server, ...panes])
      if (pid) signal(pid, 'SIGKILL');
  }

  async dispose() {
    await this.crash();
    await super.dispose();
  }
}
