import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { emptySandbox } from './setup.ts';

const IS_ROOT = process.getuid() === 0;
const UNSHARE = IS_ROOT ? ['--mount'] : ['--mount', '--map-root-user'];
const ENTER = IS_ROOT ? ['--mount'] : ['--mount', '--user', '--preserve-credentials'];

export const cannotMount =
  spawnSync('unshare', [...UNSHARE, 'true']).status !== 0 && !process.env.AD_TEST_NO_SKIPS;

/** A workplace whose state folder is a small disk of its own, in a mount namespace that only its programs see. */
export async function workplaceOnSmallDisk() {
  let holder;
  // Before the sandbox's own, so that it runs after it.
  onTestFinished(() => void holder?.kill());
  const box = emptySandbox();
  const disk = box.state;
  mkdirSync(disk);
  const script = 'mount -t tmpfs -o size=4m,mode=700 none "$0" && echo && exec sleep 600';
  holder = execa('unshare', [...UNSHARE, 'sh', '-c', script, disk], { reject: false });
  await once(holder.stdout, 'data');
  const outside = box.run.bind(box);
  box.run = (program, args, options) => {
    const there = ['sh', '-c', 'cd "$0" 2>/dev/null; exec "$@"', options?.cwd ?? box.repo, program, ...args];
    return outside('nsenter', ['--target', String(holder.pid), ...ENTER, ...there], options);
  };
  box.state = `/proc/${holder.pid}/root${disk}`;
  await box.initRepo();
  await box.enterTmux();
  const dispose = box.dispose.bind(box);
  const remount = (mode) => box.must('mount', ['-o', `remount,${mode}`, disk]);
  box.dispose = () => remount('rw').then(dispose);
  const faults = {
    full: {
      begin: () => box.run('sh', ['-c', 'cat /dev/zero >"$0/filler"', disk]),
      end: () => box.must('rm', [`${disk}/filler`]),
    },
    'read-only': { begin: () => remount('ro'), end: () => remount('rw') },
  };
  return { box, faults };
}
