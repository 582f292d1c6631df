import { diffArrays } from 'diff';
import type { Task } from '../record.ts';
import { type Comment, linesIn, readSource } from './comments.ts';

/** Past this many changed lines, a comment's line is only searched for. */
const MOST_EDITS = 1500;
const MOST_TWINS = 200;

/** Where a comment is in some version of its file. */
export interface Position {
  path: string;
  line: number;
  end_line: number;
  /** Its lines have changed, or gone. */
  outdated: boolean;
}

/** A line such as `return null` has twins, which a diff cannot tell apart. Its block and its neighbours can. */
export function positionIn(comment: Comment, lines: string[]): Position {
  const { path, line, end_line } = comment;
  const before = linesIn(comment.source);
  const found = byDiff(comment, lines);
  const own = before.slice(line - 1, end_line).map((text) => text.trim());
  const at = (index: number, outdated: boolean) => ({
    path,
    line: index + 1,
    end_line: Math.min(index + own.length, lines.length),
    outdated,
  });
  const twins = lines.flatMap((_, index) =>
    own.every((text, n) => lines[index + n]?.trim() === text) ? index : [],
  );
  if (!/\S/.test(own.join('')) || !twins.includes(found.line - 1) || twins.length > MOST_TWINS) return found;

  const around = (all: string[], index: number) => [
    all[headOf(all, index)],
    wordy(all, index, -1),
    wordy(all, index + own.length - 1, 1),
  ];
  const marks = around(before, line - 1);
  const likeness = (index: number) =>
    around(lines, index).filter((text, n) => text !== undefined && text.trim() === marks[n]?.trim()).length;
  const block = headsOf(before, line - 1);
  const inBlock = twins.filter((index) => block.every((head) => headsOf(lines, index).includes(head)));
  const [first] = inBlock;
  if (first !== undefined) {
    const best = inBlock.reduce(
      (a, b) => (likeness(b) > likeness(a) ? b : a),
      inBlock.includes(found.line - 1) ? found.line - 1 : first,
    );
    return best === found.line - 1 ? found : at(best, false);
  }
  // Its block has gone, or no longer has it.
  const [top, topNow] = [before, lines].map((all) =>
    all.findIndex((text) => text.trim() === block.at(-1)),
  ) as [number, number];
  return at(topNow < 0 ? found.line - 1 : Math.min(topNow + line - 1 - top, lines.length - 1), true);
}

/** The lines that open the blocks around one, from the innermost on. */
export function headsOf(lines: string[], index: number): string[] {
  const head = headOf(lines, index);
  return head < 0 ? [] : [lines[head]?.trim() ?? '', ...headsOf(lines, head)];
}

/** The index of the line that opens the block around one, by indentation; -1 at the top level. */
function headOf(lines: string[], index: number): number {
  const depthOf = (text = '') => text.search(/\S/);
  return lines
    .slice(0, index)
    .findLastIndex((text) => /\w/.test(text) && depthOf(text) < depthOf(lines[index]));
}

function wordy(lines: string[], index: number, way: 1 | -1): string | undefined {
  const says = (text: string) => /\w/.test(text);
  return way > 0 ? lines.slice(index + 1).find(says) : lines.slice(0, index).findLast(says);
}

function byDiff({ path, line, end_line, source }: Comment, lines: string[]): Position {
  // A line that is only indented anew is the same line.
  const [before = [], after = []] = [linesIn(source), lines].map((each) => each.map((text) => text.trim()));
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS }) ?? [];
  const counts = [before, after].map(tally);
  const isUnique = (text = '') => text !== '' && counts.every((each) => each.get(text) === 1);
  const follow = (index: number): number => {
    let [old, now, fallback] = [0, 0, index];
    for (const [at, { added, removed, count }] of parts.entries()) {
      if (!added && index < old + count) {
        if (!removed) return now + index - old;
        const next = parts[at + 1];
        fallback = now + (next?.added ? Math.min(index - old, next.count - 1) : 0);
        break;
      }
      if (!added) old += count;
      if (!removed) now += count;
    }
    // It may have moved.
    return isUnique(before[index]) ? after.indexOf(before[index] ?? '') : fallback;
  };
  // Where like blocks have changed places, a diff pairs a line with its twin. A line above that has none tells them apart.
  const anchor = before.slice(0, line).findLastIndex(isUnique);
  const shift = anchor < 0 ? 0 : after.indexOf(before[anchor] ?? '') - anchor;
  if (anchor >= 0 && before.slice(anchor, end_line).every((text, at) => text === after[anchor + shift + at]))
    return { path, line: line + shift, end_line: end_line + shift, outdated: false };

  const first = Math.max(0, Math.min(follow(line - 1), after.length - 1));
  const last = Math.max(first, Math.min(follow(end_line - 1), after.length - 1));
  const isElsewhere = anchor >= 0 && after.slice(0, first + 1).findLastIndex(isUnique) !== anchor + shift;
  const hasChanged = after.slice(first, last + 1).join('\n') !== before.slice(line - 1, end_line).join('\n');
  return { path, line: first + 1, end_line: last + 1, outdated: hasChanged || isElsewhere };
}

function tally(lines: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of lines) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}

/** In the worktree. `fresh` are the files that the task has added, or renamed from another path. */
export function positionNow(
  { directory }: Task,
  comment: Comment,
  fresh: { path: string; from: string }[],
): Position {
  const { path, line, end_line, source, removed } = comment;
  const text = readSource(directory, path);
  if (text !== undefined && source) return positionIn(comment, linesIn(text));
  // git knows nothing of a name that only the task had, so that file is looked for by its lines.
  const own = new Set(linesIn(source).filter((each) => each.trim()));
  const likenessOf = (other: { path: string; from: string }) =>
    other.from === path && other.path !== path
      ? 2
      : new Set(linesIn(readSource(directory, other.path) ?? '').filter((each) => own.has(each))).size /
        own.size;
  const scores = text === undefined && own.size > 0 ? fresh.map(likenessOf) : [];
  const best = Math.max(0, ...scores);
  const renamed = best > 0.5 && fresh[scores.indexOf(best)]?.path;
  if (renamed)
    return { ...positionIn(comment, linesIn(readSource(directory, renamed) ?? '')), path: renamed };
  return { path, line, end_line, outdated: !removed };
}
