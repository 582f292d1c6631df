import { basename } from 'node:path';
import { type DiffLine, diffLines, sizesOf } from '../../git/patch.ts';
import { type CountedChange, NO_FILE, SUBMODULE, type Workbench } from '../../git/trees.ts';
import type { ReviewedFile } from '../../tasks/review/marks.ts';
import { spelledOut } from '../../text/spelled.ts';
import type { Highlighter, Span } from './syntax.ts';

/** A file in the list, and which of its changes is shown. */
export interface Entry {
  path: string;
  trees: { from: string; to: string };
  /** Nothing for a file that was left out, for the reason given. */
  change?: CountedChange;
  reason?: string;
  /** Nothing where it cannot be marked. */
  file?: ReviewedFile;
}

export interface Line extends DiffLine {
  /** Safe for a terminal. */
  shown: string;
  /** The line that it replaces, or that replaces it. */
  partner?: Line;
  syntax?: Span[];
  /** Where it differs from its partner, once that has been worked out. */
  words?: [start: number, end: number][];
}

export interface Content {
  lines: Line[];
  /** Said beside its name. */
  notes: string[];
  /** Said in place of lines. */
  notice?: string;
  /** It stays folded until it is asked for. */
  isGenerated?: boolean;
  isNew?: boolean;
  isColoured?: boolean;
}

const LONGEST_LINE = 20_000;
const LOOK_AHEAD = 12;
const LINK = '120000';
const GENERATED =
  /(\.lock|-lock\.(json|yaml)|\.lockfile|\.min\.(js|css)|\.(js|css)\.map|^go\.sum|^npm-shrinkwrap\.json|^Package\.resolved|\.lock\.(json|hcl))$/;

/** The same for as long as the entry shows the same. */
export function keyOf({ path, change }: Entry): string {
  return [path, ...[change?.from, change?.to].flatMap((side) => [side?.path, side?.mode, side?.id])].join(
    '\0',
  );
}

function notesOn({ from, to }: CountedChange): string[] {
  const isNewMode = ![to.mode, NO_FILE].includes(from.mode) && to.mode !== NO_FILE;
  return [
    from.mode === NO_FILE && 'new',
    to.mode === NO_FILE && 'deleted',
    from.path !== to.path && `renamed from ${spelledOut(from.path)}`,
    to.mode === LINK && 'a link',
    isNewMode && to.mode === '100755' && 'now executable',
    isNewMode && to.mode === '100644' && `no longer ${from.mode === '100755' ? 'executable' : 'a link'}`,
  ].filter((note) => note !== false);
}

function sizeInWords(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`;
  return bytes < 1024 * 1024 ? `${(bytes / 1024).toFixed(1)} KB` : `${(bytes / 1024 / 1024).toFixed(1)} MB`;
}

export async function loadContent(
  bench: Workbench,
  { path, trees, change, reason }: Entry,
): Promise<Content> {
  if (!change) return { lines: [], notes: [], notice: `Left out of the review: ${reason}.` };
  const notes = notesOn(change);
  const sides = [change.from, change.to].filter(({ mode }) => mode !== NO_FILE);
  if (sides.some(({ mode }) => mode === SUBMODULE))
    return {
      lines: [],
      notes,
      notice: `A submodule, at ${sides.map(({ id }) => id.slice(0, 7)).join(' → ')}`,
    };
  const found = await diffLines(bench, trees, change);
  if (typeof found === 'string') {
    const sizes = (await sizesOf(bench, change)).flatMap((bytes) =>
      bytes === undefined ? [] : sizeInWords(bytes),
    );
    const what = found === 'binary' ? 'A binary file' : 'Too large to show here; e opens it';
    return { lines: [], notes, notice: `${what}: ${sizes.join(' → ')}` };
  }
  // Where only some lines end so, that is worth seeing.
  const ended = found.filter(({ lacksNewline }) => !lacksNewline);
  const isCrlf = ended.length > 0 && ended.every(({ text }) => text.endsWith('\r'));
  const lines = found.map((line): Line => {
    const text = isCrlf ? line.text.replace(/\r$/, '') : line.text;
    const more = text.length > LONGEST_LINE ? `… and ${text.length - LONGEST_LINE} more characters` : '';
    return { ...line, shown: spelledOut(text.slice(0, LONGEST_LINE)) + more };
  });
  pairLines(lines);
  return {
    lines,
    notes: [...notes, ...(isCrlf ? ['CRLF'] : [])],
    notice: lines.length === 0 ? 'An empty file.' : undefined,
    isNew: change.from.mode === NO_FILE,
    isGenerated: GENERATED.test(basename(path)),
  };
}

/** The share of two lines that is the same at their ends. */
function likeness(one: string, other: string): number {
  const [a, b] = [one.trim(), other.trim()];
  const most = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < most && a[start] === b[start]) start++;
  while (start + end < most && a[a.length - 1 - end] === b[b.length - 1 - end]) end++;
  return (start + end) / Math.max(a.length, b.length, 1);
}

/** Each run of removed lines, with the added ones that follow it, and where the next run may start. */
export function blockAt(lines: Line[], start: number): { removed: Line[]; added: Line[]; end: number } {
  let middle = start;
  while (lines[middle]?.sign === '-') middle++;
  let end = middle;
  while (lines[end]?.sign === '+') end++;
  return { removed: lines.slice(start, middle), added: lines.slice(middle, end), end };
}

function pairLines(lines: Line[]): void {
  for (let start = 0; start < lines.length; ) {
    const { removed, added, end } = blockAt(lines, start);
    let next = 0;
    for (const line of removed) {
      const scores = added.slice(next, next + LOOK_AHEAD).map(({ shown }) => likeness(line.shown, shown));
      const best = Math.max(0, ...scores);
      const offset = removed.length === added.length ? 0 : best > 0.4 ? scores.indexOf(best) : -1;
      const partner = offset < 0 ? undefined : added[next + offset];
      if (!partner) continue;
      [line.partner, partner.partner] = [partner, line];
      next += offset + 1;
    }
    start = Math.max(end, start + 1);
  }
}

/** Each side is coloured whole, since a comment or a string may begin far above a change. */
export async function colour(content: Content, path: string, highlighter: Highlighter): Promise<void> {
  content.isColoured = true;
  const sides = ['+', '-'].map((other) => content.lines.filter(({ sign }) => sign !== other));
  if (sides[0]?.every(({ sign }) => sign === ' ')) sides[0] = [];
  const spans = await highlighter.spansOf(
    path,
    sides.map((lines) => lines.map(({ shown }) => shown).join('\n')),
  );
  for (const [side, lines] of sides.entries())
    for (const [at, line] of lines.entries()) line.syntax = spans[side]?.[at];
}
