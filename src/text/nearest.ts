import { closest, distance } from 'fastest-levenshtein';

/** The known word that a mistyped one most resembles. */
export function nearest(word: string, known: readonly string[]): string {
  return closest(word.toLowerCase(), known);
}

/** The same, but only one that a slip would explain: a letter or two that are wrong or swapped, or an end left off. */
export function likeliest(typed: string, known: readonly string[]): string | undefined {
  const word = typed.toLowerCase();
  const letters = (text: string) => [...text].sort().join('');
  const isSlip = (each: string) =>
    distance(word, each) <= (each.length > 6 ? 2 : 1) ||
    (distance(word, each) === 2 && letters(word) === letters(each)) ||
    (word.length > 2 && each.startsWith(word));
  const near = known.filter(isSlip);
  return near.length > 0 ? closest(word, near) : undefined;
}
