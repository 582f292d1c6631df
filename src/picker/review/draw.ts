import { basename, dirname } from 'node:path';
import { NO_FILE } from '../../git/trees.ts';
import type { Colours } from '../../text/colours.ts';
import { clip, fit, widthOf, wrap } from '../../text/columns.ts';
import { count, oneLine } from '../../text/plain.ts';
import { spelledOut } from '../../text/spelled.ts';
import type { Entry } from './file.ts';
import { paintRow } from './paint.ts';
import type { Prompt, View } from './view.ts';

const HELP_COLUMN = 39;
const KEYS: [string, string][] = [
  ['↑↓ j k', 'line'],
  ['Space b', 'page, and on to the next file'],
  ['g G', 'top, bottom'],
  ['←→ h l', 'file'],
  ['f', 'all the files'],
  ['n N', 'next change, or match'],
  ['/', 'search all files'],
  ['Enter', 'unfold'],
  ['t', 'unreviewed, all, last turn'],
  ['< >', 'earlier, later turn'],
  ['|', 'side by side'],
  ['Ctrl-L', 'load the files again'],
  ['r', 'mark the file, and go on'],
  ['R', 'mark every file'],
  ['U', "take the file's mark off"],
  ['c', 'comment, or edit one'],
  ['v', 'begin a range of lines'],
  ['C', 'next comment'],
  ['x u', 'drop a comment, bring it back'],
  ['e', 'open in $EDITOR'],
  ['s', 'send the comments'],
  ['m', 'land the task'],
  ['Tab', 'next task to review'],
  ['q Esc', 'close'],
];

/** The whole screen: exactly as many lines as it has, none wider than it. */
export function draw(view: View, colours: Colours): string[] {
  const { columns, lines } = view.size;
  const bottom = view.prompt ? promptLines(view, view.prompt, colours) : footer(view, colours);
  const body = bodyOf(view, colours);
  // What is being commented on stays in view.
  const room = Math.max(0, lines - 1 - bottom.length);
  const hidden = Math.max(0, view.boxes.diff.top + view.cursor - view.top + 1 - room);
  const shown = Array.from(
    { length: room },
    (_, at) => body[at + (view.panel === 'diff' ? hidden : 0)] ?? '',
  );
  return [header(view, colours), ...shown, ...bottom].slice(0, lines).map((line) => clip(line, columns));
}

function header({ task, scope, review, comments, isStale }: View, colours: Colours): string {
  const marked = review.files.filter(({ unreviewed }) => !unreviewed).length;
  const unsent = comments.filter(({ comment }) => !comment.sent_at).length;
  const parts = [
    colours.bold(clip(oneLine(task.name), 24)),
    colours.inverse(` ${typeof scope === 'number' ? `turn ${scope}` : scope} `),
    ...(isStale ? [colours.yellow('changed: Ctrl-L')] : []),
    (marked === review.files.length ? colours.green : colours.dim)(
      `${marked}/${review.files.length} reviewed`,
    ),
    ...(unsent > 0 ? [colours.cyan(`${count(unsent, 'comment')} to send`)] : []),
  ];
  return ` ${parts.join('  ')}`;
}

function bodyOf(view: View, colours: Colours): string[] {
  if (view.panel === 'help') return helpLines(view, colours);
  if (view.entries.length === 0)
    return [
      '',
      `  ${typeof view.scope === 'number' ? `Turn ${view.scope} changed nothing.` : 'It has no changes.'}`,
    ];
  const { list, diff } = view.boxes;
  const first = view.firstListed;
  const listed = view.entries
    .slice(first, first + list.height)
    .map((entry) => entryLine(view, entry, list.width, colours));
  if (view.panel === 'files') return listed;
  const brush = { ...view.shape, content: view.content, theme: view.theme, query: view.query };
  const { chosen } = view;
  const rows = view.rows
    .slice(view.top, view.top + view.height)
    .map((row) => paintRow(brush, row, chosen.has(row.item)));
  const right = [titleOf(view, colours), ...rows];
  if (diff.left === 0) return [...listed, ...right];
  return Array.from(
    { length: diff.height },
    (_, at) => `${listed[at] ?? ' '.repeat(list.width)}${colours.dim('│')}${right[at] ?? ''}`,
  );
}

/** A path that is too long loses its start, where a name's end is what tells it apart. */
function shortened(path: string, width: number): string {
  let characters = [...spelledOut(path)];
  if (widthOf(characters.join('')) <= width) return characters.join('');
  characters = characters.slice(-Math.max(1, width));
  while (characters.length > 0 && widthOf(characters.join('')) >= width) characters.shift();
  return `…${characters.join('')}`;
}

function sizeOf({ change }: Entry, colours: Colours): string {
  if (!change) return colours.yellow('left out');
  const { added, removed, from, to } = change;
  if (added === null) return colours.dim('binary');
  const parts = [added && colours.green(`+${added}`), removed && colours.red(`-${removed}`)].filter(Boolean);
  return parts.join(' ') || colours.dim(from.path === to.path ? '' : 'moved');
}

function letterOf({ change }: Entry, colours: Colours): string {
  if (
    !change ||
    (change.from.id === change.to.id &&
      change.from.mode === change.to.mode &&
      change.from.path === change.to.path)
  )
    return ' ';
  if (change.from.mode === NO_FILE) return colours.green('A');
  if (change.to.mode === NO_FILE) return colours.red('D');
  return change.from.path === change.to.path ? colours.dim('M') : colours.yellow('R');
}

function entryLine(view: View, entry: Entry, width: number, colours: Colours): string {
  const [isCurrent, isReviewed] = [entry === view.entry, entry.file && !entry.file.unreviewed];
  const comments = view.comments.filter(({ position }) => position.path === entry.path);
  const tint = comments.some(({ comment }) => !comment.sent_at) ? colours.cyan : colours.dim;
  const end = [comments.length > 0 && tint(`●${comments.length}`), sizeOf(entry, colours)]
    .filter(Boolean)
    .join(' ');
  const room = Math.min(width - 7 - widthOf(end), Math.max(40, 70 - widthOf(end)));
  const path = shortened(entry.path, room);
  const folder = path.includes('/') ? `${dirname(path)}/` : '';
  const name = isCurrent
    ? colours.inverse(path)
    : colours.dim(folder) + (isReviewed ? colours.dim : String)(basename(path));
  const start = `${isCurrent ? colours.cyan('▌') : ' '}${isReviewed ? colours.green('✓') : ' '} ${letterOf(entry, colours)}`;
  return fit(`${start} ${fit(name, room)} ${end}`, width);
}

function titleOf(view: View, colours: Colours): string {
  const { entry, content, index, entries, top, height, rows } = view;
  const { width } = view.boxes.diff;
  const { file, trees } = entry ?? {};
  const isSince =
    trees?.from === view.review.reviewed &&
    file?.whole?.from.id !== file?.unreviewed?.from.id &&
    file?.unreviewed;
  const notes = [...(isSince ? ['since your review'] : []), ...content.notes].join(', ');
  const below = rows.length - top - height;
  const end = ` ${below > 0 ? `↓${below} · ` : ''}${index + 1}/${entries.length} ─`;
  const path = shortened(
    entry?.path ?? '',
    Math.max(width - end.length - 6 - Math.min(notes.length, width / 3), 8),
  );
  const start = clip(
    `${colours.dim('─')} ${colours.bold(path)} ${notes ? `${colours.yellow(notes)} ` : ''}`,
    width - end.length,
  );
  return `${start}\x1b[0m${colours.dim('─'.repeat(Math.max(0, width - widthOf(start) - end.length)) + end)}`;
}

function helpLines({ size }: View, colours: Colours): string[] {
  const cells = KEYS.map(([key, does]) => fit(` ${colours.bold(fit(key, 8))}${does}`, HELP_COLUMN));
  if (size.columns < 2 * HELP_COLUMN) return cells;
  const half = Math.ceil(cells.length / 2);
  return [
    '',
    ...cells.slice(0, half).map((left, at) => left + (cells[at + half] ?? '')),
    '',
    colours.dim(' The mouse picks a file or a line, drags over a range, and scrolls.'),
  ];
}

function hintsFor(view: View): string[] {
  const { item, anchor, panel, review, comments, entry } = view;
  if (panel === 'files') return ['Enter show', 'r mark', 'Esc back'];
  if (anchor !== undefined) return ['c comment on these lines', 'Esc cancel'];
  const hasUnsent = comments.some(({ comment }) => !comment.sent_at);
  const isDone = review.files.every(({ unreviewed }) => !unreviewed);
  return [
    ...(item?.kind === 'comment' ? [...(item.comment.sent_at ? [] : ['c edit']), 'x drop', 'C next'] : []),
    ...(item?.kind === 'fold' ? ['Enter unfold'] : []),
    ...(entry?.file?.unreviewed ? ['r reviewed'] : isDone || !entry?.file ? [] : ['r next unreviewed']),
    ...(item?.kind === 'lines' ? ['c comment'] : []),
    ...(hasUnsent ? ['s send'] : []),
    ...(isDone && review.files.length > 0 && !hasUnsent ? ['m land'] : []),
    ...(isDone ? ['Tab next task'] : []),
    ...(entry ? ['←→ file', view.query ? 'n match' : 'n change', '/ search'] : []),
    ...['t scope', 'q close'],
  ];
}

function footer(view: View, colours: Colours): string[] {
  const { columns } = view.size;
  if (view.notice)
    return wrap(oneLine(view.notice, 600), columns - 2)
      .slice(0, 5)
      .map((line) => colours.yellow(` ${line}`));
  if (view.panel === 'help') return [colours.dim(' Any key goes back.')];
  const hints = hintsFor(view);
  while (hints.length > 1 && widthOf(` ${hints.join(' · ')} · ? keys`) > columns) hints.pop();
  return [colours.dim(` ${hints.join(' · ')} · ? keys`)];
}

const PROMPT_LINES = 8;

function promptLines({ size }: View, prompt: Prompt, colours: Colours): string[] {
  const width = Math.max(4, size.columns - 2);
  if (prompt.kind === 'confirm')
    return wrap(`${oneLine(prompt.label, 300)} y/N`, width).map((line) => ` ${colours.bold(line)}`);
  const label = prompt.hasLines ? '' : `${prompt.label} `;
  const shown = prompt.editor.draw(width, PROMPT_LINES, colours, label).map((line) => ` ${line}`);
  if (!prompt.hasLines) return shown;
  return [
    ` ${colours.cyan(colours.bold(prompt.label))}  ${colours.dim('Enter keeps · Ctrl-J new line · Ctrl-G editor · Esc cancels')}`,
    ...shown,
  ];
}
