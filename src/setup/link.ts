import { lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { rememberOriginal, restoreOriginal } from '../config/install-manifest.ts';
import { ifPresent } from '../host/files.ts';
import { homeWord } from '../host/home.ts';
import { assetPath } from '../store/installed-assets.ts';
import type { Change, SetupState, Subject } from './changes.ts';
import { renewal } from './copies.ts';

export interface Link {
  /** Where it leads, within the state folder's copies. */
  to: string;
  /** Whether what it leads to is there, and is this installation's. */
  isBacked: boolean;
  isInstalledByHand?: boolean;
}

/** A link in a folder from which a program loads whatever it finds. */
export function linkChange(subject: Subject, link: Link): Change {
  const { id, path } = subject;
  const target = assetPath(link.to);
  const stats = ifPresent(() => lstatSync(path));
  const leadsTo = stats?.isSymbolicLink() ? readlinkSync(path) : undefined;
  // The state folder may have been somewhere else when it was made.
  const isOurs = leadsTo?.endsWith(join('/share', link.to)) ?? false;

  function status(): SetupState {
    if (isOurs) return leadsTo === target && link.isBacked ? 'in-place' : 'outdated';
    return stats || link.isInstalledByHand ? 'by-hand' : 'missing';
  }

  return {
    ...subject,
    status: status(),
    apply: {
      actions: [leadsTo === target ? renewal() : `Link ${homeWord(path)} to ${homeWord(target)}`],
      async run() {
        if (leadsTo === target) return;
        if (isOurs) rmSync(path);
        rememberOriginal(id, path);
        mkdirSync(dirname(path), { recursive: true });
        symlinkSync(target, path);
      },
    },
    takeBack: {
      actions: isOurs ? [`Remove the link ${homeWord(path)}`] : [],
      async run() {
        rmSync(path, { force: true });
        restoreOriginal(path);
      },
    },
  };
}
