import { closest } from 'fastest-levenshtein';

/** The known word that a mistyped one most resembles. */
export function nearest(word: string, known: readonly string[]): string {
  return closest(word.toLowerCase(), known);
}
