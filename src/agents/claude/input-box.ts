import { withoutColours } from '../../text/columns.ts';
import { bottomLines } from '../screens.ts';

/** It may carry a label, such as how many lines have scrolled away. */
const RULE = /^─{10,}|^─{2,} .+ ─{2,}/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches colour codes
const DIM = /(\x1b\[7m(\x1b\[[\d;]*m)*.(\x1b\[[\d;]*m)*?)?\x1b\[(0;)?2m.*/;
/** With NO_COLOR, nothing is dim. */
const PLACEHOLDER = /^(Press up to edit queued messages|Try ".*")$/;

/** For a screen reader there are no rules: the prompt is the last thing on the screen, under the status lines. */
const PLAIN_PROMPT = /^\$(\u00a0|$)/;
const PLAIN_DIALOG = /^(Enter y\/n:|Select with numbers |Enter (selection|text) )/;

export interface InputBox {
  start: number;
  end: number;
  /** The lines that say what the keys do just now. */
  hints: string[];
}

/** Nothing while a dialog stands in its place. */
export function findInputBox(lines: string[]): InputBox | undefined {
  const opens = (line: string, above = '') => RULE.test(above) && (/^[❯!]/.test(line) || above.includes('↑'));
  const start = lines.findLastIndex((line, index) => opens(line, lines[index - 1]));
  const end = lines.findIndex((line, index) => index > start && RULE.test(line));
  if (start >= 0 && end >= 0) return { start, end, hints: lines.slice(end) };
  const prompt = lines.findLastIndex((line) => PLAIN_PROMPT.test(line));
  if (prompt < 0 || lines.slice(prompt).some((line) => RULE.test(line) || PLAIN_DIALOG.test(line)))
    return undefined;
  return { start: prompt, end: lines.length, hints: lines.slice(Math.max(0, prompt - 3), prompt) };
}

/** For a screen reader, a dialog's answer is a line that one types. */
export function asksForLine(screen: string): boolean {
  return bottomLines(screen, 3).some((line) => PLAIN_DIALOG.test(line));
}

export function hasQueue(screen: string): boolean {
  return bottomLines(screen, 12).some((line) => /Queued · |Press up to edit queued messages/.test(line));
}

export function showsStash(screen: string): boolean {
  return bottomLines(withoutColours(screen), 12).some((line) => line.includes('draft stashed'));
}

/** What the user has typed and not sent, from a screen with its colours. A suggestion is drawn dim. */
export function draftOn(screen: string): string | undefined {
  const lines = screen.split('\n');
  const box = findInputBox(lines.map(withoutColours));
  if (!box) return undefined;
  const typed = lines.slice(box.start, box.end).map((line) => withoutColours(line.replace(DIM, '')));
  return typed.join('\n').replace(/^[❯$]/, '').trim().replace(PLACEHOLDER, '');
}

/** Whether the draft's first word has a colour of its own. Nothing on a screen that has no colours. */
export function startsInColour(screen: string): boolean | undefined {
  const lines = screen.split('\n');
  const box = findInputBox(lines.map(withoutColours));
  const hasColour = (text: string) => /\[(38;[\d;]+|3[0-7]|9[0-7])m/.test(text);
  const beforeWord = /❯([^/]*)/.exec(lines[box?.start ?? -1] ?? '')?.[1];
  return beforeWord !== undefined && hasColour(screen) ? hasColour(beforeWord) : undefined;
}
