import type { Completion } from './sources.ts';

interface TypedLine {
  /** Without their quotes. The last is the one under the cursor, and may be empty. */
  words: string[];
  /** The quote that is still open. */
  quote: string;
}

/** Reads a line that stops at the cursor, which a parser of whole commands would refuse. Expands nothing. */
export function readLine(line: string): TypedLine {
  const words: string[] = [];
  let word: string | undefined;
  let quote = '';
  for (let at = 0; at < line.length; at++) {
    const character = line.charAt(at);
    if (!quote && /\s/.test(character)) {
      if (word !== undefined) words.push(word);
      word = undefined;
      continue;
    }
    word ??= '';
    const escapes = character === '\\' && (!quote || (quote === '"' && /[$`"\\]/.test(line.charAt(at + 1))));
    if (escapes) word += line.charAt(++at);
    else if (character === quote) quote = '';
    else if (!quote && /['"]/.test(character)) quote = character;
    else word += character;
  }
  return { words: [...words, word ?? ''], quote };
}

/**
 * What bash is to put in place of `tail`, the end of the line. It inserts that as it stands,
 * and `tail` is only what follows the word's last `=`, `:` or opening quote.
 */
export function replacements(candidates: Completion[], line: string, tail: string): string[] {
  const typed = readLine(line).words.at(-1) ?? '';
  const { words, quote } = readLine(line.slice(0, line.length - tail.length));
  return candidates
    .filter(({ value }) => value.startsWith(typed))
    .map(({ value }) => quoted(value.slice(words.at(-1)?.length), quote));
}

function quoted(text: string, quote: string): string {
  if (!quote) return text.replace(/[^\w@%+=:,./\u0080-\uffff-]/g, '\\$&');
  const inner =
    quote === "'" ? text.replaceAll("'", `'\\''`) : text.replace(/[$`"\\]/g, '\\$&').replaceAll('!', '"\\!"');
  // bash closes the quote itself, unless the text ends in that character.
  return inner.endsWith(quote) ? inner + quote : inner;
}
