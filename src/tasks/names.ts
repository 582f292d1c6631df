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

const FILLERS = new Set(
  `a about all also an and any are as at be but by can could do does for from have hey hi i id if im in into is it its
  just let lets like me my need of on or our please should so some that the their there these this those to us want
  we when which will with would you your`.split(/\s+/),
);
const WORDS_IN_NAME = 4;
const MADE_NAME_LIMIT = 30;

/** The first words that say something: "Please add a form to the login page" becomes `add-form-login-page`. */
export function nameFromPrompt(prompt: string): string {
  const lines = prompt
    .slice(0, 2000)
    .replace(/\bhttps?:\/\/\S+|\S+\/(?=\S)/g, '')
    .split('\n');
  const sentence = lines.flatMap((line) => line.split(/[.!?]\s/)).find((each) => /\p{L}/u.test(each)) ?? '';
  const words = slugOf(sentence).split('-');
  const telling = words.filter((word) => !FILLERS.has(word));
  const kept = (telling.length > 0 ? telling : words).slice(0, WORDS_IN_NAME);
  while (kept.length > 1 && kept.join('-').length > MADE_NAME_LIMIT) kept.pop();
  return slugOf([...kept.join('-')].slice(0, MADE_NAME_LIMIT).join('')) || 'task';
}
