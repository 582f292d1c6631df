import { oneLine } from '../../text/plain.ts';
import { readLine, replacements } from '../completion/bash.ts';
import { offerFor } from '../completion/offer.ts';
import type { Completion, Offer } from '../completion/sources.ts';
import { print } from '../output.ts';
import { loadProgram } from '../program.ts';

const REDIRECTION = /^\d*[<>]+$/;

/**
 * `ad complete bash <line> <its tail>` and `ad complete zsh|fish <words…>`, called at each Tab.
 * Prints `files`, `folders` or `programs`, or else `words` and then a line for each.
 */
export async function complete([shell, ...args]: string[]): Promise<void> {
  if (shell !== 'bash') {
    const described = ({ value, about = '' }: Completion) => `${value}\t${oneLine(about)}`;
    return answer(await offerAfter(args), (candidates) => candidates.map(described));
  }
  const [line = '', tail = ''] = args;
  const { words } = readLine(line);
  // The other shells see to a redirection themselves.
  const isRedirected = REDIRECTION.test(
    readLine(line.slice(0, line.length - tail.length).trimEnd()).words.at(-1) ?? '',
  );
  answer(isRedirected ? 'files' : await offerAfter(words.slice(1)), (candidates) =>
    replacements(candidates, line, tail),
  );
}

async function offerAfter(words: string[]): Promise<Offer> {
  const before = words.slice(0, -1);
  return offerFor(await loadProgram(before[0]), before, words.at(-1) ?? '');
}

function answer(offer: Offer, linesOf: (candidates: Completion[]) => string[]): void {
  print(typeof offer === 'string' ? offer : ['words', ...linesOf(offer)].join('\n'));
}
