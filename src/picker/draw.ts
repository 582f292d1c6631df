import { needingUser } from '../board/rows.ts';
import { clip, fit } from '../text/columns.ts';
import { ACTIONS, suggestedKeys } from './actions.ts';
import { isRow, type Layout, layOut, type Scene } from './layout.ts';
import { listPanel, previewPanel } from './panels.ts';
import { joinHints } from './prompts.ts';
import { markedRows } from './state.ts';

const HELP_COLUMN = 22;
const KEYS: [string, string][] = [
  ['↑↓ jk', 'move'],
  ['Space', 'next that waits'],
  ['Enter', 'go to its pane'],
  ['/', 'filter'],
  ['. *', 'mark one, all'],
  ['←→', 'change tab'],
  ['J K', 'scroll the tab'],
  ['z', 'zoom the tab'],
  ['e', 'ended sessions'],
  ['q Esc', 'close'],
  ['1-9', 'choose option'],
  ...Object.entries(ACTIONS).map(([key, { label }]): [string, string] => [key, label]),
];

/** The whole screen: exactly `lines` lines, none wider than `columns`. */
export function draw(scene: Scene, layout = layOut(scene)): string[] {
  const foot = scene.prompt ? layout.foot : layout.foot.with(-1, keysLine(scene));
  const body = exactly(Math.max(0, scene.lines - 1 - foot.length), bodyOf(scene, layout));
  return [topLine(scene, layout), ...body, ...foot]
    .slice(0, scene.lines)
    .map((line) => clip(line, scene.columns));
}

function exactly(height: number, lines: string[]): string[] {
  return Array.from({ length: height }, (_, index) => lines[index] ?? '');
}

function bodyOf(scene: Scene, layout: Layout): string[] {
  const { state, columns, colours } = scene;
  if (state.mode === 'help') return helpLines(scene);
  if (state.rows.length === 0)
    return [
      '',
      '  No tasks yet.',
      `  Press ${colours.bold('n')} to start one, or ${colours.bold('e')} for`,
      '  the sessions that have ended.',
    ];
  if (state.shown.length === 0) return ['', colours.dim('  Nothing matches.')];

  const { list } = layout;
  const [left, right] = [exactly(list.height, listPanel(scene, layout)), previewPanel(scene, layout)];
  if (list.width === columns) return [...left, ...right];
  return left.map((line, index) => `${fit(line, list.width)} ${colours.dim('│')}${right[index] ?? ''}`);
}

function helpLines({ columns, colours }: Scene): string[] {
  const across = Math.max(1, Math.min(3, Math.floor((columns - 1) / HELP_COLUMN)));
  const [down, width] = [Math.ceil(KEYS.length / across), Math.min(28, Math.floor((columns - 1) / across))];
  const cells = KEYS.map(([key, does]) => fit(`${colours.bold(fit(key, 6))}${does}`, width));
  return cells
    .slice(0, down)
    .map((_, line) => ` ${cells.filter((_, at) => at % down === line).join('')}`.trimEnd());
}

function topLine({ state, colours }: Scene, { items }: Layout): string {
  const { mode, query, shown, rows, showsEnded, zoom } = state;
  const [marked, hidden] = [markedRows(state).length, shown.length - items.filter(isRow).length];
  const isFiltered = mode === 'filter' || query;
  const facts = [
    isFiltered
      ? `${shown.length} of ${rows.length}`
      : rows.length > 0 && `${needingUser(rows).length} of ${rows.length} waiting for you`,
    marked > 0 && `${marked} marked`,
    hidden > 0 && !zoom && `${hidden} out of view`,
    showsEnded && 'with ended sessions',
  ];
  const start = isFiltered ? `/ ${query}${mode === 'filter' ? '█' : ''}` : colours.bold('ad');
  return ` ${start}  ${colours.dim(facts.filter(Boolean).join(' · '))}`;
}

function keysLine(scene: Scene): string {
  const { state, colours, columns } = scene;
  if (state.mode === 'help') return colours.dim(' Any key goes back. * is an unread turn.');
  if (state.mode === 'filter') return colours.dim(' ↑↓ move · Enter go to it · Esc done');
  const rest =
    state.shown.length > 0
      ? ['Enter open', state.zoom ? 'z unzoom' : 'z zoom', 'Space next', '. mark', '/ filter', 'Tab more']
      : [];
  return colours.dim(` ${joinHints([...suggestedKeys(scene), ...rest, 'q close'], '? keys', columns - 1)}`);
}
