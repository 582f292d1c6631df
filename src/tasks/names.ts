import { Misuse } from '../errors.ts';
import { oneLine } from '../text/plain.ts';

const NAME_LIMIT = 100;
/** File systems allow 255 bytes, and git adds a suffix of its own. */
const BYTE_LIMIT = 240;

/** "Fix Login" becomes `fix-login`. Letters of any script are kept. */
export function slugOf(words: string): string {
  return words
    .normalize('NFC')
    .toLowerCase()
    .replace(/['’]/g, '')
    .replace(/[^\p{L}\p{M}\p{N}_.]+|\.{2,}|\.(?=lock$)/gu, '-')
    .replace(/-{2,}/g, '-')
    .replace(/^[-._\p{M}]+|[-._]+$/gu, '');
}

export function requireName(words: string): string {
  if ([...words].length > NAME_LIMIT) {
    throw new Misuse(`A name may have at most ${NAME_LIMIT} characters.`, {
      hint: 'Put the details in: --prompt',
    });
  }
  const name = slugOf(words);
  if (!name) throw new Misuse(`"${oneLine(words)}" cannot be a name: it has no letter or digit.`);
  if (Buffer.byteLength(name) > BYTE_LIMIT)
    throw new Misuse('That name is too long for a folder. Shorten it.');
  return name;
}
