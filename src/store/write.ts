import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

interface WriteOptions {
  mode?: number;
  /** Turn off for what is rewritten many times a second. */
  fsync?: boolean;
}

export function writeAtomically(path: string, text: string | Buffer, options: WriteOptions = {}): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, text, { mode: 0o600, ...options });
}

export function saveRecord(path: string, record: { schema_version: number }, options?: WriteOptions): void {
  writeAtomically(path, `${JSON.stringify(record, null, 2)}\n`, options);
}
