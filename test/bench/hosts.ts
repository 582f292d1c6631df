import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readText } from '../../src/host/files.ts';
import { until } from '../../src/host/processes.ts';
import { Sandbox } from '../support/sandbox.ts';
import { TestHost } from '../support/sshd.ts';
import { installStandIn, standInOf } from '../support/stand-in.ts';
import { inNodeStarts, median, observedTerminal, statOf, timeOf } from './measure.ts';
import { hookCall } from './scene.ts';

const PER_HOST = 20;

/** Tasks with a shell in each, on a host or here. */
async function fill(box, amount, host) {
  const flags = ['-a', 'shell', '-d', '--no-setup', ...(host ? ['--host', host] : [])];
  for (let index = 0; index < amount; index++) await box.ad('new', `${host ?? 'here'}-${index}`, ...flags);
}

async function withHosts(box, amount, work) {
  const hosts = [];
  box.settings('[notifications]\nenabled = false\n');
  try {
    for (let index = 0; index < amount; index++) {
      hosts.push(await TestHost.start(box, `host${index}`));
      await box.ad('host', 'add', `host${index}`);
    }
    await Promise.all(hosts.map(({ name }) => fill(box, PER_HOST, name)));
    return await work(hosts);
  } finally {
    for (const host of hosts) await host.dispose();
  }
}

function statusLine(box) {
  return withHosts(box, 1, async ([host]) => {
    await box.ad('tmux');
    installStandIn(host);
    await box.ad('new', 'login', '--host', host.name, '-a', 'claude', '-d');
    const agent = await standInOf(host, 'login');
    const terminal = observedTerminal(box, `TMUX= tmux -S ${box.socket} attach`, 240);
    await sleep(4000);
    return inNodeStarts(box, (run) => {
      const command = `mark${run}x`;
      const [args, { input, env }] = hookCall(agent, 'PermissionRequest', { tool_input: { command } });
      return terminal.timeUntil(command, () => spawn('/bin/sh', args, { env }).stdin.end(input));
    });
  });
}

/** The larger size is ten hosts, and not ten times five. */
async function listing(box, scale) {
  const amount = scale > 1 ? 10 : 5;
  const other = new Sandbox();
  try {
    await other.initRepo();
    await other.enterTmux();
    await fill(other, amount * PER_HOST);
    return await withHosts(box, amount, async ([frozen]) => {
      await frozen.signalAll('SIGSTOP');
      await until(async () => (await box.rows()).some(({ offline_since }) => offline_since), 60_000, 500);
      const before = statOf(box.watcherPid).ticks;
      await sleep(10_000);
      const share = (statOf(box.watcherPid).ticks - before) / 10;
      const megabytes =
        /VmRSS:\s*(\d+)/.exec(readText(join('/proc', String(box.watcherPid), 'status')))[1] / 1024;
      const pairs = Array.from({ length: 30 }, () => [box, other].map((each) => timeOf(each, 'ad', ['ls'])));
      const [remote, local] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
      const watcher = `the watcher: ${share.toFixed(1)}% of a core, ${megabytes.toFixed(0)} MB`;
      return { value: remote / local, note: `${remote.toFixed(0)} / ${local.toFixed(0)} ms; ${watcher}` };
    });
  } finally {
    await other.dispose();
  }
}

export const hostBenchmarks = [
  { rows: [['A hook on a host, until the status line here changes', 3]], run: statusLine, hasOneSize: true },
  { rows: [['`ad ls`, 5 hosts of 20 tasks with one frozen, over 100 tasks here', 1.2]], run: listing },
];
