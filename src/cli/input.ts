import { createReadStream } from 'node:fs';
import { InvalidArgumentError } from 'commander';
import { Failure, hasCode, Misuse, messageOf } from '../errors.ts';
import { decodeUserText } from '../text/decode.ts';

const LIMIT = 1024 * 1024;

/** Text for an agent, from a file or, for `-`, from stdin. Stops reading at the limit. */
export async function readInput(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LIMIT) break;
    }
  } catch (error) {
    throw new Failure(
      `Cannot read ${file}: ${hasCode(error, 'ENOENT') ? 'there is no such file' : messageOf(error)}.`,
    );
  }
  if (size > LIMIT)
    throw new Misuse('The text is larger than 1 MiB.', { hint: 'Name the file in a short prompt instead.' });
  return decodeUserText(Buffer.concat(chunks), file === '-' ? 'Standard input' : file).trimEnd();
}

export function seconds(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number of seconds.');
}

export function wholeNumberOrZero(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number.');
}

export function wholeNumber(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number above 0.');
}
