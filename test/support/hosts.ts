import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, TestRunner } from 'vitest';
import { SSHD, TestHost } from './sshd.ts';
import { withWorker } from './worker.ts';

export function skipWithoutSshd() {
  if (process.env.AD_TEST_NO_SKIPS) return;
  const canRun =
    existsSync(SSHD) && process.getuid() === 0 && spawnSync('unshare', ['--net', 'ip', 'link']).status === 0;
  TestRunner.getCurrentTest().context.skip(!canRun, 'It needs sshd, root and a network namespace.');
}

export async function startHost(box, name, options) {
  skipWithoutSshd();
  const host = await TestHost.start(box, name, options);
  onTestFinished(() => host.dispose(), 60_000);
  return host;
}

/** A host that has the worker too. */
export async function addHost(box, name, options) {
  const host = await startHost(box, name, options);
  host.write(join(host.bin, 'worker'), box.read(join(box.bin, 'worker')));
  await box.ad('host', 'add', name);
  return host;
}

export async function withHost(settings = '[test]\ncommand = "test ! -e broken"', files = {}) {
  const { box } = await withWorker(settings, files);
  const host = await addHost(box, 'far');
  const start = async (name, prompt, ...flags) => {
    await box.ad('new', name, '--host', 'far', '-d', '-p', prompt, ...flags);
    await box.ad('wait', name);
  };
  return { box, host, start };
}
