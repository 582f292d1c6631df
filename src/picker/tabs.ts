import type { Context } from '../app/context.ts';
import { patch } from '../app/diff.ts';
import { look } from '../app/look.ts';
import { rivalsTable } from '../board/rivals-table.ts';
import type { Row } from '../board/rows.ts';
import { describeError } from '../errors.ts';
import { promptOf } from '../tasks/queue/record.ts';
import type { Colours } from '../text/colours.ts';
import { plain } from '../text/plain.ts';
import { agentRef, isAsking } from './actions.ts';
import { nowPage } from './now.ts';
import { linesOf, type Page, wrapped } from './page.ts';
import { read } from './reading.ts';
import type { Tab } from './state.ts';

/** These cost a tmux call at most, and can be loaded again twice a second. */
export function isLive(tab: Tab): tab is 'Now' | 'Pane' {
  return tab === 'Now' || tab === 'Pane';
}

export async function loadPage(
  context: Context,
  row: Row,
  tab: Tab,
  width: number,
  colours: Colours,
): Promise<Page> {
  const { screen, request, reply } =
    isLive(tab) || isAsking(row.session) ? await look(row, colours.isColorSupported) : {};
  if (tab === 'Rivals') return { ...(await rivalsPage(row, width, colours)), request };
  if (row.wait)
    return {
      lines: wrapped([row.wait.reason, promptOf(row.wait.queued.task)].filter(Boolean).join('\n\n'), width),
    };
  if (!isLive(tab)) return { ...(await slowPage(context, row, tab, width, colours)), request };
  const pane = screen === undefined ? wrapped(whyNoPane(row), width) : previewLines(screen);
  const page =
    tab === 'Now'
      ? await nowPage(row, { request, reply }, pane, width, colours)
      : { lines: pane, fromBottom: true };
  return { ...page, request };
}

async function slowPage(
  context: Context,
  row: Row,
  tab: Exclude<Tab, 'Now' | 'Pane' | 'Rivals'>,
  width: number,
  colours: Colours,
): Promise<Page> {
  const ref = tab === 'Diff' ? row.task?.id : row.session && agentRef(row);
  if (!ref) return { lines: [tab === 'Diff' ? 'It is no task, and has no base.' : 'It has no session.'] };
  try {
    const text = await (tab === 'Diff' ? patch(context, { ref }) : read(tab, { ref, width }));
    if (!text) return { lines: ['Nothing to show.'] };
    if (tab === 'Diff') return { lines: diffLines(linesOf(text), colours) };
    return {
      lines: tab === 'Diagrams' ? linesOf(text) : wrapped(text, width),
      fromBottom: tab === 'Conversation',
    };
  } catch (error) {
    return { lines: wrapped(describeError(error), width) };
  }
}

async function rivalsPage({ key, name }: Row, width: number, colours: Colours): Promise<Page> {
  const rivals = await read('rivals', { ref: key });
  const table = rivalsTable(
    rivals.map((rival) => ({ ...rival, reply: null })),
    width,
    colours,
    name,
  );
  return {
    lines: [...table, '', ...wrapped(rivals.find((rival) => rival.name === name)?.reply ?? '', width)],
  };
}

/** With one line to a file and one of context, so that a small preview still shows changes. */
function diffLines(lines: string[], colours: Colours): string[] {
  const isChange = (at: number) => /^[+-]/.test(lines[at] ?? '');
  let isInHeader = false;
  return lines.flatMap((line, at) => {
    if (line.startsWith('diff ')) {
      isInHeader = true;
      return colours.bold(
        line.replace(/^diff --git "?\w\/(.*?)"? "?\w\/\1"?$/, '$1').replace(/^diff --git /, ''),
      );
    }
    if (line.startsWith('@@')) {
      isInHeader = false;
      return colours.cyan(line);
    }
    if (isInHeader)
      return /^(index|---|\+\+\+|similarity|rename|new file mode 100644)/.test(line) ? [] : colours.dim(line);
    if (isChange(at)) return (line.startsWith('+') ? colours.green : colours.red)(line);
    return /^( |$)/.test(line) && !isChange(at - 1) && !isChange(at + 1) ? [] : line;
  });
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches colour codes
const COLOUR = /(\x1b\[[\d;:]*m)/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches links
const LINK = /\x1b\][^\x07\x1b]*(\x07|\x1b\\)/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: blanks at the end, among colour codes
const PADDING = / {2}(?: |\x1b\[[\d;:]*m)*$/;
const RESET = '\x1b[0m';

function whyNoPane({ task, isParked }: Row): string {
  if (isParked) return 'It is parked. R brings it back, and so does Enter.';
  return task ? 'Its window is closed. Enter opens a shell in its worktree.' : 'It has no pane.';
}

/** A pane's lines with their colours and no other escape. Each stands alone, so that any can be left out. */
export function previewLines(screen: string): string[] {
  let inForce: string[] = [];
  const lines = screen
    .replace(LINK, '')
    .split('\n')
    .map((line) => {
      const opening = inForce.join('');
      const parts = line.split(COLOUR).map((part, index) => {
        if (index % 2 === 0) return plain(part).replaceAll('\t', ' ');
        inForce = part === RESET ? [] : [...inForce.filter((code) => code !== part), part];
        return part;
      });
      return {
        text: (opening + parts.join('')).replace(PADDING, ''),
        blank: parts.every((part, index) => index % 2 || !part.trim()),
      };
    });
  // Full-screen programs leave gaps that would fill a small preview.
  return lines
    .slice(0, lines.findLastIndex(({ blank }) => !blank) + 1)
    .filter(({ blank }, index) => !blank || !lines[index - 1]?.blank)
    .map(({ text }) => text);
}
