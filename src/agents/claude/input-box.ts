import { withoutColours } from '../../text/columns.ts';

const RULE = /^─{10,}/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches colour codes
const PLACEHOLDER = /(\x1b\[7m.(\x1b\[[\d;]*m)*?)?\x1b\[(0;)?2m.*/;

/** The first line of the input box and the rule below it; nothing while a dialog stands in its place. */
export function findInputBox(lines: string[]): { start: number; end: number } | undefined {
  const start = lines.findLastIndex((line, index) => /^[❯!]/.test(line) && RULE.test(lines[index - 1] ?? ''));
  const end = lines.findIndex((line, index) => index > start && RULE.test(line));
  return start < 0 || end < 0 ? undefined : { start, end };
}

/** What the user has typed and not sent, from a screen with its colours. A suggestion is drawn dim. */
export function draftOn(screen: string): string | undefined {
  const lines = screen.split('\n');
  const box = findInputBox(lines.map(withoutColours));
  if (!box) return undefined;
  const typed = lines.slice(box.start, box.end).map((line) => withoutColours(line.replace(PLACEHOLDER, '')));
  return typed.join('\n').replace(/^❯/, '').trim();
}
