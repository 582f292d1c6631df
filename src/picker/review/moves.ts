import type { Line } from './file.ts';
import type { Loader } from './loader.ts';
import { matchesIn } from './paint.ts';
import { type Item, linesOfItem } from './rows.ts';
import { isChange, type View } from './view.ts';

// The moves that may lead into another file.

export async function toFile(view: View, loader: Loader, index: number): Promise<void> {
  const wanted = Math.max(0, Math.min(index, view.entries.length - 1));
  if (wanted !== view.index) await loader.open(wanted);
}

/** The indexes of the other files in this direction, round the end, and last that of this one. */
function onwards({ index, entries: { length } }: View, direction: number): number[] {
  return Array.from({ length }, (_, at) => (index + direction * (at + 1) + length) % length);
}

/** False if there is none. */
export async function toUnreviewed(view: View, loader: Loader): Promise<boolean> {
  const next = onwards(view, 1).find((index) => view.entries[index]?.file?.unreviewed);
  if (next !== undefined) await loader.open(next);
  return next !== undefined;
}

function rowsWhere({ rows }: View, isWanted: (item: Item, above: Item | undefined) => boolean): number[] {
  return rows.flatMap(({ item, part }, at) => (part === 0 && isWanted(item, rows[at - 1]?.item) ? at : []));
}

export async function toChange(view: View, loader: Loader, direction: number): Promise<void> {
  const starts = () => rowsWhere(view, (item, above) => isChange(item) && !isChange(above));
  const row =
    direction > 0 ? starts().find((at) => at > view.cursor) : starts().findLast((at) => at < view.cursor);
  if (row !== undefined) return view.jumpTo(row);
  if (!view.entries[view.index + direction]) {
    view.notice = direction > 0 ? 'That was the last change.' : 'That was the first change.';
    return;
  }
  await loader.open(view.index + direction);
  view.jumpTo(starts().at(direction > 0 ? 0 : -1) ?? 0);
}

export async function toComment(view: View, loader: Loader): Promise<void> {
  const starts = () => rowsWhere(view, ({ kind }) => kind === 'comment');
  const row = starts().find((at) => at > view.cursor);
  if (row !== undefined) return view.jumpTo(row);
  const paths = new Set(view.comments.map(({ position }) => position.path));
  const next = onwards(view, 1).find((index) => paths.has(view.entries[index]?.path ?? ''));
  if (next === undefined) view.notice = 'There are no comments.';
  else await loader.open(next).then(() => view.jumpTo(starts()[0] ?? 0));
}

/** It looks in folded lines too, and in the files' names. */
export async function toMatch(
  view: View,
  loader: Loader,
  direction: number,
  { fromHere = false } = {},
): Promise<void> {
  const isMatch = (text: string) => matchesIn(text, view.query).length > 0;
  const among = (lines: Line[]) =>
    (direction > 0 ? lines : lines.toReversed()).find(({ shown }) => isMatch(shown));
  const rows = view.rows.filter(({ part }) => part === 0);
  const at = rows.findIndex(({ item }) => item === view.item);
  const isInclusive = fromHere || view.item?.kind === 'fold';
  const ahead =
    direction > 0 ? rows.slice(isInclusive ? at : at + 1) : rows.slice(0, isInclusive ? at + 1 : at);
  const near = among(ahead.flatMap(({ item }) => linesOfItem(item)));
  if (near) return view.reveal(near);
  const mayHave = await loader.mayHave(view.query);
  for (const index of onwards(view, direction)) {
    const entry = view.entries[index];
    const line = entry && mayHave(entry) && among((await loader.contentOf(entry)).lines);
    if (!line && !isMatch(entry?.path ?? '')) continue;
    await loader.open(index);
    if (line) view.reveal(line);
    return;
  }
  view.notice = `No file has "${view.query}". Esc ends the search.`;
}

/** From what is unreviewed to everything, to the last turn, and round. */
export async function toNextScope(view: View, loader: Loader): Promise<void> {
  const last = view.scope === 'everything' ? (await loader.turns()).at(-1) : undefined;
  await loader.setScope(
    view.scope === 'unreviewed' ? 'everything' : (last ?? 'unreviewed'),
    view.entry?.path,
  );
}

export async function toTurn(view: View, loader: Loader, direction: number): Promise<void> {
  const turns = await loader.turns();
  const turn = typeof view.scope === 'number' ? turns[turns.indexOf(view.scope) + direction] : turns.at(-1);
  if (turn !== undefined) return loader.setScope(turn, view.entry?.path);
  view.notice =
    turns.length === 0 ? 'It has had no turn.' : `There is no ${direction > 0 ? 'later' : 'earlier'} turn.`;
}
