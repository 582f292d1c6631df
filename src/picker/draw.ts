import { needingUser, type Row } from '../board/rows.ts';
import { isAlive } from '../sessions/record.ts';
import { clip, fit, widthOf } from '../text/columns.ts';
import { oneLine } from '../text/plain.ts';
import { listItems, listPanel, previewPanel, type Scene, type Size } from './panels.ts';
import { type Pending, selectedRow } from './state.ts';

const SIDE_BY_SIDE_FROM = 170;
const HELP_COLUMN = 26;
const KEYS: [string, string][] = [
  ['↑↓ jk', 'move'],
  ['Space', 'next that waits'],
  ['Enter', 'jump to its pane'],
  ['/', 'filter'],
  ['←→ Tab', 'change tab'],
  ['J K', 'scroll the tab'],
  ['e', 'ended sessions'],
  ['Esc q', 'close'],
  ['a x', 'approve, reject'],
  ['1-9', 'answer'],
  ['r', 'reply'],
  ['s R', 'stop, resume'],
  ['n', 'new task'],
  ['v', 'review'],
  ['m p', 'merge, pull request'],
  ['d u', 'remove, undo'],
];

/** The preview is beside the list where there is room, else below it. */
export function panelSizes({ state, columns, lines }: Pick<Scene, 'state' | 'columns' | 'lines'>): {
  list: Size;
  preview: Size;
} {
  const height = Math.max(0, lines - 2);
  if (columns >= SIDE_BY_SIDE_FROM) {
    const width = Math.floor(columns * 0.5);
    return { list: { width, height }, preview: { width: columns - width - 2, height } };
  }
  // One line more sets the list apart from the tabs, where there is room.
  const listHeight = Math.min(listItems(state.rows).length + 1, Math.ceil(height * 0.45));
  return {
    list: { width: columns, height: listHeight },
    preview: { width: columns, height: height - listHeight },
  };
}

/** The whole screen: exactly `lines` lines, none wider than `columns`. */
export function draw(scene: Scene): string[] {
  const body = exactly(Math.max(0, scene.lines - 2), bodyOf(scene));
  return [topLine(scene), ...body, bottomLine(scene)]
    .slice(0, scene.lines)
    .map((line) => clip(line, scene.columns));
}

function exactly(height: number, lines: string[]): string[] {
  return Array.from({ length: height }, (_, index) => lines[index] ?? '');
}

function bodyOf(scene: Scene): string[] {
  const { state, columns, colours } = scene;
  if (state.mode === 'help') {
    const cell = ([key, does]: [string, string] = ['', '']) =>
      fit(`${colours.bold(fit(key, 7))}${does}`, HELP_COLUMN);
    return KEYS.slice(0, KEYS.length / 2).map((left, index) =>
      ` ${cell(left)} ${cell(KEYS[index + KEYS.length / 2])}`.trimEnd(),
    );
  }
  if (state.rows.length === 0)
    return [
      '',
      '  No tasks yet.',
      `  Press ${colours.bold('n')} to start one, or ${colours.bold('e')} for ended sessions.`,
    ];
  if (state.shown.length === 0) return ['', colours.dim('  Nothing matches.')];

  const { list, preview } = panelSizes(scene);
  const [left, right] = [exactly(list.height, listPanel(scene, list)), previewPanel(scene, preview)];
  if (list.width === columns) return [...left, ...right];
  return left.map((line, index) => `${fit(line, list.width)} ${colours.dim('│')}${right[index] ?? ''}`);
}

function topLine({ state, colours }: Scene): string {
  const { mode, query, shown, rows, showsEnded } = state;
  if (mode === 'filter' || query) {
    return ` / ${query}${mode === 'filter' ? colours.inverse(' ') : ''} ${colours.dim(`${shown.length} of ${rows.length}`)}`;
  }
  const counts = rows.length > 0 ? `${needingUser(rows).length} of ${rows.length} waiting for you` : '';
  return ` ${colours.bold('ad')}  ${colours.dim(counts + (showsEnded ? ' · with ended sessions' : ''))}`;
}

function bottomLine(scene: Scene): string {
  const { state, notice, colours, columns } = scene;
  if (state.pending) return promptLine(scene, state.pending);
  if (notice) return colours.yellow(` ${oneLine(notice, columns)}`);
  if (state.mode === 'help') return colours.dim(' Any key goes back. * marks an unread turn.');
  if (state.mode === 'filter') return colours.dim(' ↑↓ move · Enter jump · Esc done');
  const hints = [...hintsFor(selectedRow(state)), 'Space next', '/ filter', 'Tab more', 'q close'];
  while (hints.length > 1 && widthOf(` ${hints.join(' · ')} · ? keys`) > columns) hints.pop();
  return colours.dim(` ${hints.join(' · ')} · ? keys`);
}

function hintsFor(row: Row | undefined): string[] {
  if (!row) return ['n new'];
  const state = row.session && isAlive(row.session) ? row.session.state : undefined;
  if (state === 'permission' || state === 'plan') return ['a approve', 'x reject', 'Enter jump'];
  if (state === 'question') return ['1-9 answer', 'r reply', 'Enter jump'];
  return [
    'Enter jump',
    state ? 'r reply' : 'R resume',
    ...(row.task && state !== 'running' ? ['v review', 'm merge'] : []),
  ];
}

function promptLine({ colours, columns }: Scene, { action, text }: Pending): string {
  if (action.confirm) return ` ${colours.bold(clip(oneLine(action.confirm), columns - 8))} y/N`;
  const label = ` ${clip(oneLine(action.ask?.label ?? ''), Math.floor(columns * 0.6))}: `;
  // The end of the text is where the typing is.
  const typed = [...text].slice(-columns);
  while (typed.length > 0 && widthOf(label + typed.join('')) >= columns) typed.shift();
  return colours.bold(label) + typed.join('') + colours.inverse(' ');
}
