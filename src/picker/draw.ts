import { conflictLines } from '../board/marks.ts';
import { needingUser, sectionsOf } from '../board/rows.ts';
import { headerLine, layoutFor, rowLine } from '../board/table.ts';
import type { Colours } from '../text/colours.ts';
import { clip, fit, widthOf, withoutColours } from '../text/columns.ts';
import { oneLine } from '../text/plain.ts';
import { type PickerState, selectedRow } from './state.ts';

export interface Scene {
  state: PickerState;
  /** The selected row's pane, a line each, which may hold colours. */
  preview: string[];
  /** A warning to show in place of the keys. */
  notice?: string;
  columns: number;
  lines: number;
  colours: Colours;
  now: number;
}

const SIDE_BY_SIDE_FROM = 170;
const KEYS: [string, string][] = [
  ['↑ ↓  j k', 'move'],
  ['PgUp PgDn', 'move by ten'],
  ['g G', 'first, last'],
  ['Enter', 'jump to the pane'],
  ['/', 'filter; Esc clears it'],
  ['Esc  q', 'close'],
  ['*', 'marks a turn that you have not seen'],
];

/** The whole screen: exactly `lines` lines, none wider than `columns`. */
export function draw(scene: Scene): string[] {
  const height = Math.max(0, scene.lines - 2);
  const body = exactly(height, bodyOf(scene, height));
  return [topLine(scene), ...body, bottomLine(scene)]
    .slice(0, scene.lines)
    .map((line) => clip(line, scene.columns));
}

function exactly(height: number, lines: string[]): string[] {
  return Array.from({ length: height }, (_, index) => lines[index] ?? '');
}

function bodyOf(scene: Scene, height: number): string[] {
  const { state, columns, colours } = scene;
  if (state.mode === 'help')
    return ['', ...KEYS.map(([key, does]) => `  ${colours.bold(fit(key, 12))}${does}`)];
  if (state.rows.length === 0)
    return ['', '  No tasks yet.', `  Start one with ${colours.bold('ad new feature <name>')}`];
  if (state.shown.length === 0) return ['', colours.dim('  Nothing matches.')];

  if (columns >= SIDE_BY_SIDE_FROM) {
    const width = Math.floor(columns * 0.45);
    const right = previewPanel(scene, columns - width - 3, height);
    const left = exactly(height, listPanel(scene, width, height));
    return left.map((line, index) => `${fit(line, width)} ${colours.dim('│')} ${right[index] ?? ''}`);
  }
  const needed = state.rows.length + new Set(state.rows.map((row) => row.group)).size;
  const listHeight = Math.min(needed, Math.ceil(height / 2));
  return [
    ...exactly(listHeight, listPanel(scene, columns, listHeight)),
    ...previewPanel(scene, columns, height - listHeight),
  ];
}

function listPanel({ state, colours, now }: Scene, width: number, height: number): string[] {
  const items = sectionsOf(state.shown).flatMap((section) => [section, ...section.rows]);
  const at = items.findIndex((item) => 'key' in item && item.key === state.selected);
  const top = Math.max(0, Math.min(at - Math.floor(height / 2), items.length - height));
  const layout = layoutFor(state.rows, width - 2);
  return items.slice(top, top + height).map((item) => {
    if (!('key' in item)) return ` ${headerLine(item, colours)}`;
    if (item.key !== state.selected) return `  ${rowLine(item, layout, colours, now)}`;
    // Reverse video suits any theme; colours inside it would show as patches.
    return colours.inverse(fit(`> ${withoutColours(rowLine(item, layout, colours, now))}`, width));
  });
}

function previewPanel({ state, preview, colours }: Scene, width: number, height: number): string[] {
  const row = selectedRow(state);
  const title = clip(
    `── ${[row?.label, oneLine(row?.task?.branch ?? '')].filter(Boolean).join(' · ')} `,
    width,
  );
  const rule = colours.dim(title + '─'.repeat(Math.max(0, width - widthOf(title))));
  const conflicts = conflictLines(row?.outlook, colours)
    .slice(0, Math.floor(height / 3))
    .map((line) => clip(` ${line}`, width));
  // What an agent is doing, or asking, is at the bottom of its pane.
  return [
    rule,
    ...conflicts,
    ...preview
      .slice(Math.max(0, preview.length + conflicts.length - height + 1))
      .map((line) => clip(line, width, '')),
  ];
}

function topLine({ state, colours }: Scene): string {
  if (state.mode === 'filter') {
    return ` / ${state.query}${colours.inverse(' ')} ${colours.dim(`${state.shown.length} of ${state.rows.length}`)}`;
  }
  const waiting = needingUser(state.rows).length;
  return ` ${colours.bold('ad')}  ${colours.dim(`${waiting} of ${state.rows.length} waiting for you`)}`;
}

function bottomLine({ state, notice, colours }: Scene): string {
  if (notice) return colours.yellow(` ${oneLine(notice)}`);
  const hints = {
    list: '↑↓ move · Enter jump · / filter · ? keys · q close',
    filter: '↑↓ move · Enter jump · Esc clear',
    help: 'any key goes back',
  };
  return colours.dim(` ${hints[state.mode]}`);
}
