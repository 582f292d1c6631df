import type { Page } from './page.ts';

/** About as long as it takes to see a change and hold back a key. */
export const REACTION_MS = 500;

/** How much of the selected row's request has been on the screen. */
export interface Seen {
  /** Changes with the dialog, and with any word of it. */
  of: string;
  /** How many lines it was wrapped into, and how many of those have been shown, from the first on. */
  length: number;
  lines: number;
  /** When the last of them came on. */
  wholeAt?: number;
}

/** A spinner or a clock, which changes nothing of what a screen asks. */
const TICKING = /[\u2800-\u28ff]|\b\d+[hms]\b/g;

export const NOTHING_SEEN: Seen = { of: '', length: 0, lines: 0 };

/** Takes note of a frame in which these lines of a page were visible. */
export function afterFrame(before: Seen, page: Page, first: number, count: number, now: number): Seen {
  const { request, requestLines: length } = page;
  const text = request?.isScreen ? request.text.replace(TICKING, '') : request?.text;
  const of = JSON.stringify([request?.dialog, text, request?.questions]);
  const seen = before.of === of ? before : { ...NOTHING_SEEN, of };
  // What only flashed by on the way to another tab was not read.
  if (!length || count <= 0) return isSeen(seen, now) ? seen : { ...NOTHING_SEEN, of };
  if (seen.wholeAt !== undefined) return seen;
  const earlier = seen.length === length ? seen.lines : 0;
  const lines = first <= earlier ? Math.max(earlier, first + count) : earlier;
  return { of, length, lines, wholeAt: lines >= length ? now : undefined };
}

export function isSeen({ wholeAt }: Seen, now: number): boolean {
  return wholeAt !== undefined && now - wholeAt >= REACTION_MS;
}
