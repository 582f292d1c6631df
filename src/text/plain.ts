import { stripVTControlCharacters } from 'node:util';

// Spelled as ranges: a Unicode property class takes a millisecond to compile.
// biome-ignore lint/suspicious/noControlCharactersInRegex: removing them is the point
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

/** ASCII words with one blank between them, as most names and titles are. */
const TIDY = /^[!-~]+(?: [!-~]+)*$/;

/** Text that cannot steer a terminal. Keeps line breaks and tabs. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROLS, '');
}

/** Plain text on one line, of at most `limit` characters. */
export function oneLine(text: string, limit = 200): string {
  if (text.length <= limit && TIDY.test(text)) return text;
  const line = plain(text.trimStart().slice(0, limit * 8))
    .replace(/\s+/g, ' ')
    .trim();
  if (line.length <= limit) return line;
  const characters = [...line];
  return characters.length <= limit ? line : `${characters.slice(0, limit - 1).join('')}…`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** The first lines of a list, and how many more there are. */
export function abridge(lines: string[], limit = 20): string[] {
  return lines.length <= limit ? lines : [...lines.slice(0, limit), `and ${lines.length - limit} more`];
}
