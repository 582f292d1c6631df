import { placeOf } from '../board/focus.ts';
import type { Row } from '../board/rows.ts';
import { plain } from '../text/plain.ts';
import { capturePane } from '../tmux/panes.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches colour codes
const COLOUR = /(\x1b\[[\d;:]*m)/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches links
const LINK = /\x1b\][^\x07\x1b]*(\x07|\x1b\\)/g;
const RESET = '\x1b[0m';

export async function loadPreview(row: Row, colour: boolean): Promise<string[]> {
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
