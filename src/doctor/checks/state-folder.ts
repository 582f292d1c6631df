import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { wiredSockets } from '../../board/servers.ts';
import { hasCode, messageOf } from '../../errors.ts';
import { readText } from '../../host/files.ts';
import { loadAccounts } from '../../sessions/cost/accounts.ts';
import { storedSessions } from '../../sessions/files.ts';
import { ensureStateFolder, statePath } from '../../store/paths.ts';
import { recordFiles, type Warn } from '../../store/read.ts';
import { loadTasks } from '../../tasks/record.ts';
import { loadRemovedTasks } from '../../tasks/removal/removed.ts';
import { count } from '../../text/plain.ts';
import { shellWord } from '../../text/shell.ts';
import { broken, type Finding, fine, note, type Repair, warning } from '../finding.ts';
import { isInUse } from '../known.ts';

/** What is in the way is moved and never deleted, since someone may yet mend it by hand. */
function settingAside(path: string): Repair {
  const name = `${basename(dirname(path))}-${Date.now()}-${basename(path)}`;
  return {
    did: `moved ${path} into ${statePath('damaged')}`,
    run: () => renameSync(path, join(ensureStateFolder('damaged'), name)),
  };
}

const WRITTEN_OFTEN = ['inbox', 'agents', 'history', 'tasks', 'locks'];
const OTHERS = 0o077;

export function checkStateFolder(): Finding | Finding[] {
  const root = statePath();
  if (!existsSync(root)) return checkRoomFor(root);
  const ofRoot = writeFault(root);
  const faults = ofRoot
    ? [ofRoot]
    : WRITTEN_OFTEN.map((name) => statePath(name))
        .filter(existsSync)
        .flatMap((folder) => writeFault(folder) ?? []);
  if (faults.length > 0) return faults;
  if ((statSync(root).mode & OTHERS) === 0) return fine(`${root} is writable, and yours alone`);
  // A folder that was made by hand for settings.toml has nothing to give away yet.
  return (isInUse() ? broken : warning)(`${root} is open to other users`, { repair: closing(root) });
}

function checkRoomFor(root: string): Finding {
  let parent = dirname(root);
  while (!existsSync(parent)) parent = dirname(parent);
  try {
    accessSync(`${parent}/`, constants.W_OK);
    return note(`ad has not been used yet, and will make ${root}`, { mend: 'ad demo' });
  } catch (error) {
    return broken(
      `${root} cannot be made: ${messageOf(error)}. Set AGENT_DASHBOARD_DIR to a folder of yours.`,
    );
  }
}

function writeFault(folder: string): Finding | undefined {
  const file = join(folder, `.doctor-${process.pid}.part`);
  try {
    writeFileSync(file, 'Is there room?\n');
    return undefined;
  } catch (error) {
    if (hasCode(error, 'ENOTDIR'))
      return broken(
        `${folder} is not a folder`,
        folder === statePath() ? {} : { repair: settingAside(folder) },
      );
    const detail = `${folder} cannot be written: ${messageOf(error)}`;
    if (!hasCode(error, 'EACCES')) return broken(detail);
    const isOwn = statSync(folder).uid === process.getuid?.();
    return broken(
      detail,
      isOwn ? { repair: closing(folder) } : { mend: `sudo chown -R "$USER" ${shellWord(folder)}` },
    );
  } finally {
    if (existsSync(file)) rmSync(file);
  }
}

function closing(folder: string): Repair {
  return { did: `gave ${folder} to you alone (mode 700)`, run: () => chmodSync(folder, 0o700) };
}

/** Each folder is read by the code that reads it every day. */
const READERS: Record<string, (warn: Warn) => unknown> = {
  agents: storedSessions,
  tasks: loadTasks,
  removed: loadRemovedTasks,
  servers: wiredSockets,
  costs: loadAccounts,
};

export function checkRecords(): Finding | Finding[] {
  const complaints: string[] = [];
  for (const read of Object.values(READERS)) read((message) => complaints.push(message));
  const files = Object.keys(READERS).flatMap((folder) => recordFiles(statePath(folder)));
  const faults = files.flatMap((path) => {
    const complaint = complaints.find((message) => message.includes(`${path}: `));
    return complaint ? judge(path, complaint) : [];
  });
  if (faults.length > 0) return faults;
  return fine(files.length > 0 ? `${count(files.length, 'record')} read` : 'there are none yet');
}

function judge(path: string, complaint: string): Finding {
  if (isNewer(path)) return warning(`${path} was written by a newer ad, and is skipped`);
  return broken(complaint, { repair: settingAside(path) });
}

function isNewer(path: string): boolean {
  try {
    return JSON.parse(readText(path) ?? '').schema_version > 1;
  } catch {
    return false;
  }
}
