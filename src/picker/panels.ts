import { conflictLines, stopLines } from '../board/badges.ts';
import { type Row, type Section, sectionsOf } from '../board/rows.ts';
import { headerLine, layoutFor, rowLine } from '../board/table.ts';
import type { Colours } from '../text/colours.ts';
import { clip, fit, widthOf, withoutColours } from '../text/columns.ts';
import { oneLine } from '../text/plain.ts';
import { type PickerState, selectedRow, TABS } from './state.ts';
import type { Page } from './tabs.ts';

export interface Scene {
  state: PickerState;
  /** The selected row's tab. */
  page: Page;
  /** Shown in place of the keys. */
  notice?: string;
  columns: number;
  lines: number;
  colours: Colours;
  now: number;
}

export interface Size {
  width: number;
  height: number;
}

/** A header, a row, or the name of a subagent. */
export function listItems(rows: Row[]): (Section | Row | string)[] {
  const withSubagents = (row: Row) => [
    row,
    ...(row.session?.subagents ?? []).map(({ id, name }) => name ?? id),
  ];
  return sectionsOf(rows).flatMap((section) => [section, ...section.rows.flatMap(withSubagents)]);
}

export function listPanel({ state, colours, now }: Scene, { width, height }: Size): string[] {
  const items = listItems(state.shown);
  const selected = selectedRow(state);
  const at = selected ? items.indexOf(selected) : 0;
  const top = Math.max(0, Math.min(at - Math.floor(height / 2), items.length - height));
  const layout = layoutFor(state.rows, width - 2);
  return items.slice(top, top + height).map((item) => {
    if (typeof item === 'string') return colours.dim(`     └ ${oneLine(item)}`);
    if (!('key' in item)) return ` ${headerLine(item, colours)}`;
    if (item !== selected) return `  ${rowLine(item, layout, colours, now)}`;
    // Reverse video suits any theme; colours inside it would show as patches.
    return colours.inverse(fit(`> ${withoutColours(rowLine(item, layout, colours, now))}`, width));
  });
}

function warningsOf({ state, colours }: Scene, height: number): string[] {
  const row = selectedRow(state);
  return (row ? [...stopLines(row, colours), ...conflictLines(row.mergeStatus, colours)] : []).slice(
    0,
    Math.floor(height / 4),
  );
}

/** How many of the page's lines do not fit. */
export function overflowOf(scene: Scene, { height }: Size): number {
  return Math.max(0, scene.page.lines.length - (height - 1 - warningsOf(scene, height).length));
}

export function previewPanel(scene: Scene, size: Size): string[] {
  const { state, page } = scene;
  const overflow = overflowOf(scene, size);
  const scroll = Math.min(state.scroll, overflow);
  const above = page.fromBottom ? overflow - scroll : scroll;
  const visible = page.lines.slice(above, above + page.lines.length - overflow);
  // A pane's own background must not run on into what is drawn beside it.
  const closed = (line: string) => (line.includes('\x1b') ? `${line}\x1b[0m` : line);
  const text = [...warningsOf(scene, size.height), ...visible].map(
    (line) => ` ${closed(clip(line, size.width - 1))}`,
  );
  return [tabBar(scene, size.width, overflow - above), ...text];
}

function tabBar({ state, colours }: Scene, width: number, below: number): string {
  const more = below > 0 ? ` ↓${below} ` : '';
  const name = (tab: string) => (width < 66 && tab === 'Conversation' ? 'Talk' : tab);
  const tabs = TABS.map((tab) =>
    tab === state.tab ? colours.bold(`[${name(tab)}]`) : colours.dim(` ${name(tab)} `),
  ).join('');
  const start = clip(`${colours.dim('─')}${tabs}`, width - more.length);
  return (
    start + colours.dim('─'.repeat(Math.max(0, width - widthOf(start) - more.length))) + colours.yellow(more)
  );
}
