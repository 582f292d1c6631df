import { requestPayload } from '../agents/requests.ts';
import type { Context } from '../app/context.ts';
import { patch } from '../app/diff.ts';
import { placeOf } from '../board/focus.ts';
import type { Row } from '../board/rows.ts';
import { describeError } from '../errors.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import type { Session } from '../sessions/record.ts';
import type { Colours } from '../text/colours.ts';
import { wrap } from '../text/columns.ts';
import { plain } from '../text/plain.ts';
import { capturePane } from '../tmux/panes.ts';
import { agentRef } from './actions.ts';
import { read } from './reading.ts';
import type { Tab } from './state.ts';

export interface Page {
  /** They may hold colours, and no other escape. */
  lines: string[];
  /** A pane and a conversation are read from their end. */
  fromBottom?: boolean;
}

const DIALOG_LINES = 20;
const LINE_LIMIT = 3000;
const LINE_LENGTH_LIMIT = 20_000;

function linesOf(text: string): string[] {
  const lines = plain(text).replaceAll('\t', '  ').trimEnd().split('\n');
  const kept = lines
    .slice(0, LINE_LIMIT)
    .map((line) => (line.length > LINE_LENGTH_LIMIT ? `${line.slice(0, LINE_LENGTH_LIMIT)}…` : line));
  return lines.length > LINE_LIMIT ? [...kept, `… and ${lines.length - LINE_LIMIT} more lines`] : kept;
}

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
  const wrapped = (text: string) => linesOf(text).flatMap((line) => wrap(line, width));
  if (isLive(tab)) {
    const request = tab === 'Now' && row.session && requestOf(row.session);
    const pane = await loadPreview(row, colours.isColorSupported);
    // The dialog itself may say more, such as why a gate has asked.
    if (request) return { lines: [...wrapped(request), '', ...pane.slice(-DIALOG_LINES)] };
    const error =
      tab === 'Now' && row.state === 'error'
        ? ['', ...wrapped(row.session?.reason ?? '').map(colours.red)]
        : [];
    return { lines: [...pane, ...error], fromBottom: true };
  }

  const ref = tab === 'Diff' ? row.task?.id : row.session && agentRef(row.session);
  if (!ref)
    return {
      lines: [tab === 'Diff' ? 'It is no task, and has no base to differ from.' : 'It has no session.'],
    };
  try {
    const text =
      (await (tab === 'Diff' ? patch(context, { ref }) : read(tab, { ref, width }))) || 'Nothing to show.';
    if (tab === 'Diff') return { lines: linesOf(text).map((line) => diffColour(line, colours)) };
    return { lines: tab === 'Diagrams' ? linesOf(text) : wrapped(text), fromBottom: tab === 'Conversation' };
  } catch (error) {
    return { lines: wrapped(describeError(error)) };
  }
}

/** What the open dialog asks, in full, where the agent's hook has told it. Otherwise its pane shows the dialog. */
function requestOf(session: Session): string | undefined {
  const request = session.dialogs[0]?.request;
  const describe = adapterOf(session)?.observe?.request;
  return request && describe ? describe(requestPayload(request)) : undefined;
}

function diffColour(line: string, colours: Colours): string {
  if (/^(diff |--- |\+\+\+ )/.test(line)) return colours.bold(line);
  if (line.startsWith('@@')) return colours.cyan(line);
  if (line.startsWith('+')) return colours.green(line);
  return line.startsWith('-') ? colours.red(line) : line;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches colour codes
const COLOUR = /(\x1b\[[\d;:]*m)/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches links
const LINK = /\x1b\][^\x07\x1b]*(\x07|\x1b\\)/g;
const RESET = '\x1b[0m';

async function loadPreview(row: Row, colour: boolean): Promise<string[]> {
  const place = await placeOf(row);
  const screen = place && (await capturePane(place.socket, place.pane, { colour }));
  if (screen !== undefined) return previewLines(screen);
  return [row.task ? 'Its window is closed. Enter opens a shell in its worktree.' : 'It has no pane.'];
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
        text: opening + parts.join(''),
        blank: parts.every((part, index) => index % 2 || !part.trim()),
      };
    });
  // Full-screen programs leave gaps that would fill a small preview.
  return lines
    .slice(0, lines.findLastIndex(({ blank }) => !blank) + 1)
    .filter(({ blank }, index) => !blank || !lines[index - 1]?.blank)
    .map(({ text }) => text);
}
