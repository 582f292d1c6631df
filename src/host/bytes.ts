import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { ifPresent } from './files.ts';

/** A file of the user's with one character for each byte, so that whatever its encoding, it survives an edit. */
export function readBytes(path: string): string | undefined {
  return ifPresent(() => readFileSync(path, 'latin1'));
}

export function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

export function asText(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

/** Writes over the file itself, which keeps its links, owner and mode, and never leaves it empty. */
export function rewriteBytes(path: string, bytes: string): void {
  writeFileSync(path, bytes, { encoding: 'latin1', flag: 'r+' });
  truncateSync(path, bytes.length);
}

/** Each line with its ending. */
export function linesOf(bytes: string): string[] {
  return bytes.match(/[^\n]*\n|[^\n]+/g) ?? [];
}
