import { closeSync, openSync, readSync, statSync } from 'node:fs';
import * as z from 'zod/mini';
import type { Reader } from '../../agents/transcript.ts';
import { digest } from '../../store/digest.ts';
import { linesFrom } from '../transcripts/lines.ts';
import { entriesIn } from '../transcripts/open.ts';
import { priceOf } from './prices.ts';

const SAMPLE_BYTES = 1024;

const counts = { input: z.number(), output: z.number(), cacheRead: z.number(), cacheWrite: z.number() };

const chargeSchema = z.object({
  request: z.string(),
  model: z.string(),
  at: z.number(),
  ...counts,
  cacheWriteLong: z.optional(z.number()),
  cost: z.optional(z.number()),
  usd: z.nullable(z.number()),
});

const tallySchema = z.object({
  series: z.string(),
  /** The last request before it. */
  after: z.string(),
  models: z.record(z.string(), z.object({ ...counts, usd: z.number() })),
});

export const readingSchema = z.object({
  offset: z.int().check(z.nonnegative()),
  fingerprint: z.string(),
  charges: z.array(chargeSchema),
  /** Release 0.2.0 passed over these, so a transcript that it read is read again. */
  tallies: z.optional(z.array(tallySchema)),
});

/** One request with its price. */
export type Charge = z.infer<typeof chargeSchema>;
/** A running total that the agent wrote. */
export type Tally = z.infer<typeof tallySchema>;
/** What one transcript held, up to an offset. */
export type Reading = z.infer<typeof readingSchema>;

/** Goes on from an earlier reading, and returns that very one if there is nothing new or the file is gone. */
export function readOn(path: string, reader: Reader, earlier: Reading | undefined): Reading | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return earlier;
  const isSameFile = earlier && earlier.fingerprint === fingerprintOf(path, stats.ino, earlier.offset);
  const start = isSameFile && earlier.tallies ? earlier : undefined;
  if (start?.offset === stats.size) return start;

  const charges = new Map(start?.charges.map((charge) => [charge.request, charge]));
  const tallies = [...(start?.tallies ?? [])];
  const { usage: usageMark = '', tally: tallyMark } = reader.marks;
  let offset = start?.offset ?? 0;
  for (const { bytes, end } of linesFrom(path, offset)) {
    offset = end;
    if (!bytes.includes(usageMark) && !(tallyMark && bytes.includes(tallyMark))) continue;
    for (const entry of entriesIn(bytes, reader)) {
      if (entry.type === 'tally') {
        const after = [...charges.keys()].at(-1);
        if (after) tallies.push({ series: entry.series, after, models: entry.models });
      }
      if (entry.type !== 'usage') continue;
      const { type: _, at: written, ...usage } = entry;
      const at = charges.get(usage.request)?.at ?? (Date.parse(written ?? '') || stats.mtimeMs);
      charges.set(usage.request, { ...usage, at, usd: priceOf(usage, at) });
    }
  }
  if (offset === start?.offset) return start;
  const fingerprint = fingerprintOf(path, stats.ino, offset);
  return { offset, fingerprint, charges: [...charges.values()], tallies };
}

/** Both ends of what was read, since a file that is rewritten in place keeps its inode. */
function fingerprintOf(path: string, inode: number, offset: number): string {
  const file = openSync(path, 'r');
  const buffer = Buffer.alloc(Math.min(SAMPLE_BYTES, offset));
  const sample = (from: number) => buffer.toString('hex', 0, readSync(file, buffer, 0, buffer.length, from));
  try {
    return digest(String(inode), sample(0), sample(offset - buffer.length));
  } finally {
    closeSync(file);
  }
}
