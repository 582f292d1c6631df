import { chmodSync, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { shipped } from '../../host/installation.ts';
import { isExecutable } from '../../host/programs.ts';
import { isShared } from '../../setup/copies.ts';
import { isRetired } from '../../setup/retired.ts';
import { assetPath, refreshAssets, SHARED } from '../../store/installed-assets.ts';
import { abridge, count } from '../../text/plain.ts';
import { broken, type Finding, fine, note, type Repair } from '../finding.ts';
import { runningSessions } from '../known.ts';

const repair: Repair = {
  did: 'copied the scripts and plugins again',
  run() {
    refreshAssets();
    for (const file of sharedFiles()) chmodSync(assetPath(file), statSync(shipped(file)).mode & 0o700);
  },
};

export function checkShare(): Finding {
  const isNeeded = runningSessions().some(({ launch_id }) => launch_id !== null);
  if (isRetired() || !(existsSync(assetPath()) || isNeeded)) return note('made when an agent starts');
  const files = sharedFiles();
  const faulty = files.filter((file) => !isFaithful(file));
  if (faulty.length === 0) return fine(`${count(files.length, 'script and plugin file')} match this ad`);
  return broken(`missing or changed in ${assetPath()}: ${abridge(faulty, 3).join(', ')}`, { repair });
}

function sharedFiles(): string[] {
  return SHARED.flatMap((folder) =>
    readdirSync(shipped(folder), { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  ).filter((file) => statSync(shipped(file)).isFile());
}

function isFaithful(file: string): boolean {
  const [source, copy] = [shipped(file), assetPath(file)];
  return isShared(file) && (isExecutable(copy) || !isExecutable(source));
}
