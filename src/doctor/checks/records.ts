import { wiredSockets } from '../../board/servers.ts';
import { readText } from '../../host/files.ts';
import { loadAccounts } from '../../sessions/cost/accounts.ts';
import { storedSessions } from '../../sessions/files.ts';
import { statePath } from '../../store/paths.ts';
import { recordFiles, type Warn } from '../../store/read.ts';
import { loadTasks } from '../../tasks/record.ts';
import { loadRemovedTasks } from '../../tasks/removal/removed.ts';
import { count } from '../../text/plain.ts';
import { broken, type Finding, fine, warning } from '../finding.ts';
import { settingAside } from '../set-aside.ts';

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
