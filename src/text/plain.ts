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

const TAB_WIDTH = 4;
const UNSEEN = new RegExp(`${CONTROLS.source}|[\\t\\n\\u00ad\\u200b\\u2028\\u2029\\u2060\\ufeff]`, 'g');

/** A line of a file, with nothing left out: what would steer a terminal, or take no room, is spelled. */
export function spelledOut(line: string): string {
  let grown = 0;
  return line.replace(UNSEEN, (character, at: number) => {
    const code = character.charCodeAt(0);
    const picture =
      code < 32
        ? String.fromCharCode(0x2400 + code)
        : `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
    const shown = character === '\t' ? ' '.repeat(TAB_WIDTH - ((at + grown) % TAB_WIDTH)) : picture;
    grown += shown.length - 1;
    return shown;
  });
}
