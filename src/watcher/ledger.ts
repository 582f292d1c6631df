import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { loadSession, SESSIONS_FOLDER, sessionPath } from '../sessions/files.ts';
import type { Sessions } from '../sessions/fold.ts';
import type { Session } from '../sessions/record.ts';
import { recordFiles } from '../store/read.ts';
import { saveRecord } from '../store/write.ts';
import { log } from './log.ts';
import { stampOf } from './reload.ts';

/** The sessions in memory, kept in step with their files. */
export class Ledger {
  readonly sessions: Sessions = new Map();
  private readonly onDisk = new Map<string, { stamp: string; session: Session | undefined }>();

  /** Takes in what other programs have written or deleted. */
  reload(): void {
    const present = new Map(recordFiles(SESSIONS_FOLDER).map((path) => [basename(path, '.json'), path]));
    for (const id of this.onDisk.keys()) {
      if (present.has(id)) continue;
      this.onDisk.delete(id);
      this.sessions.delete(id);
    }
    for (const [id, path] of present) {
      const stamp = stampOf(path);
      if (this.onDisk.get(id)?.stamp === stamp) continue;
      const session = loadSession(path, log);
      if (session) this.sessions.set(id, session);
      this.onDisk.set(id, { stamp, session: this.sessions.get(id) });
    }
  }

  save(): void {
    for (const [id, session] of this.sessions) {
      if (this.onDisk.get(id)?.session === session) continue;
      saveRecord(sessionPath(id), session, { fsync: false });
      this.onDisk.set(id, { stamp: stampOf(sessionPath(id)), session });
    }
    for (const [id, { session }] of this.onDisk) {
      if (!session || this.sessions.has(id)) continue;
      rmSync(sessionPath(id), { force: true });
      this.onDisk.delete(id);
    }
  }
}
