import { isUtf8 } from 'node:buffer';
import { Failure } from '../errors.ts';

/**
 * What a user wrote in a file, without a byte-order mark and with LF line ends. Anything but UTF-8 is refused.
 * In text that was decoded on the way, U+FFFD is taken for a byte that could not be.
 */
export function decodeUserText(source: Buffer | string, name: string): string {
  const text = source.toString();
  const flaw = text.search(typeof source !== 'string' && isUtf8(source) ? /\0/ : /[\0\ufffd]/);
  if (flaw < 0) return text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
  const line = text.slice(0, flaw).split('\n').length;
  throw new Failure(`${name}, line ${line}: this is not UTF-8 text.`, { hint: 'Save it as UTF-8.' });
}
