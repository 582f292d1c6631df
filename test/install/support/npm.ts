import { cpSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { ROOT } from '../../support/sandbox.ts';

/** npm alone gets the environment of whoever runs the tests, since it needs their registry and cache. */
export function npm(args, options) {
  return execa('npm', [...args, '--prefer-offline', '--no-audit'], { stdin: 'ignore', ...options });
}

/** A copy of the checkout as a stranger gets it, with nothing installed or built. */
export function freshCheckout(box) {
  const checkout = join(box.root, 'checkout');
  const isSource = (path) => !['.git', 'node_modules', 'dist'].includes(basename(path));
  cpSync(ROOT, checkout, { recursive: true, filter: isSource });
  return checkout;
}

/** Runs `npm pack` in a fresh checkout, deletes the checkout, and returns the tarball. */
export async function pack(box) {
  const checkout = freshCheckout(box);
  const { stdout } = await npm(['pack', '--silent', '--pack-destination', box.root], { cwd: checkout });
  rmSync(checkout, { recursive: true });
  return join(box.root, stdout);
}

/** Installs globally under a prefix, and makes that the only `ad` on the sandbox's PATH. */
export async function install(box, source, prefix) {
  await npm(['install', '-g', '--prefix', prefix, source], { cwd: box.root });
  rmSync(join(box.bin, 'ad'), { force: true });
  box.env.PATH = `${prefix}/bin:${box.bin}:/usr/bin:/bin`;
}
