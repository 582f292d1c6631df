import type { Request } from '../sessions/control/request.ts';
import { wrap } from '../text/columns.ts';
import { plain } from '../text/plain.ts';

/** The text of a tab. */
export interface Page {
  /** They may hold colours, and no other escape. */
  lines: string[];
  /** A pane and a conversation are read from their end. */
  fromBottom?: boolean;
  /** The row's open dialog, on every tab. */
  request?: Request;
  /** So many of the first lines show that, whole. */
  requestLines?: number;
}

const LINE_LIMIT = 3000;
const LINE_LENGTH_LIMIT = 20_000;

export function linesOf(text: string): string[] {
  const lines = plain(text).replaceAll('\t', '  ').trimEnd().split('\n');
  const kept = lines
    .slice(0, LINE_LIMIT)
    .map((line) => (line.length > LINE_LENGTH_LIMIT ? `${line.slice(0, LINE_LENGTH_LIMIT)}…` : line));
  return lines.length > LINE_LIMIT ? [...kept, `… and ${lines.length - LINE_LIMIT} more lines`] : kept;
}

export function wrapped(text: string, width: number): string[] {
  return text ? linesOf(text).flatMap((line) => wrap(line, width)) : [];
}
