import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { stampOf } from '../host/files.ts';
import { loadSession, sessionPath, sessionsFolder } from '../sessions/files.ts';
import type { Sessions } from '../sessions/fold.ts';
import { catchUp, closeBatch, openBatch } from '../sessions/inbox/batch.ts';
import { discardEventFile, type EventFile, listInbox } from '../sessions/inbox/inbox.ts';
import { holdsLease } from '../sessions/inbox/lease.ts';
import type { Session } from '../sessions/record.ts';
import { recordFiles } from '../store/read.ts';
import { saveRecord } from '../store/write.ts';
import { log } from './log.ts';
import { reloading } from './reload.ts';

/** The sessions in memory, kept in step with their files and with the inbox. */
export class SessionStore {
  readonly sessions: Sessions = new Map();
  private readonly onDisk = new Map<string, { stamp: string; session: Session | undefined }>();
  /** Events whose effect is in memory, and perhaps not yet on disk. */
  private readonly counted = new Map<string, EventFile>();
  private readonly rescan = reloading(sessionsFolder(), () => this.scan());

  constructor() {
    this.reload();
    for (const file of catchUp(this.sessions, listInbox())) this.counted.set(file.id, file);
  }

  /** Takes in what other programs have written or deleted. */
  reload(): void {
    this.rescan();
    // Another program may rewrite its record in place, which the folder's time does not show.
    for (const [id, { session }] of this.onDisk) if (!session || session.source === 'file') this.refresh(id);
  }

  /** The oldest events that have not been counted. From here on they are. */
  takeEventFiles(limit: number): EventFile[] {
    const files = listInbox()
      .filter(({ id }) => !this.counted.has(id))
      .slice(0, limit);
    for (const file of files) this.counted.set(file.id, file);
    return files;
  }

  /** If it throws, as on a full disk, the next call goes on from where this one stopped. */
  save(): void {
    const files = [...this.counted.values()];
    const changed = [...this.sessions.values()].filter(
      (session) => this.onDisk.get(session.session_id)?.session !== session,
    );
    const removed = [...this.onDisk].flatMap(([id, { session }]) =>
      session && !this.sessions.has(id) ? id : [],
    );
    const hasChanges = changed.length + removed.length > 0;
    if ((!hasChanges && files.length === 0) || !holdsLease()) return;
    if (hasChanges && files.length > 0) openBatch(files, changed, removed);
    for (const session of changed) {
      const path = sessionPath(session.session_id);
      saveRecord(path, session, { fsync: false });
      this.onDisk.set(session.session_id, { stamp: stampOf(path), session });
    }
    for (const id of removed) {
      rmSync(sessionPath(id), { force: true });
      this.onDisk.delete(id);
    }
    for (const file of files) {
      discardEventFile(file);
      this.counted.delete(file.id);
    }
    if (files.length > 0) closeBatch();
  }

  private scan(): void {
    const present = new Set(recordFiles(sessionsFolder()).map((path) => basename(path, '.json')));
    for (const id of this.onDisk.keys()) {
      if (present.has(id)) continue;
      this.onDisk.delete(id);
      this.sessions.delete(id);
    }
    for (const id of present) this.refresh(id);
  }

  private refresh(id: string): void {
    const path = sessionPath(id);
    const stamp = stampOf(path);
    if (this.onDisk.get(id)?.stamp === stamp) return;
    const session = loadSession(path, log);
    if (session) this.sessions.set(id, session);
    this.onDisk.set(id, { stamp, session: this.sessions.get(id) });
  }
}
