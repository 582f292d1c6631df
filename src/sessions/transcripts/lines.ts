import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

const CHUNK_BYTES = 1024 * 1024;
/** A longer line is an image or a dump. It is passed over, so that memory stays bounded. */
const LINE_LIMIT = 8 * 1024 * 1024;
const NEWLINE = 0x0a;

interface Line {
  /** Valid only until the next line is asked for. */
  bytes: Buffer;
  /** The offset just past it, from which a later read can go on. */
  end: number;
}

/** Gathers the parts of a line that spans chunks. */
class Pieces {
  private parts: Buffer[] = [];
  private size = 0;

  add(part: Buffer): void {
    this.size += part.length;
    if (this.size > LINE_LIMIT) this.parts = [];
    else this.parts.push(Buffer.from(part));
  }

  finish(part: Buffer, backwards = false): Buffer {
    const parts = [...this.parts, part];
    const tooLong = this.size > LINE_LIMIT;
    [this.parts, this.size] = [[], 0];
    if (tooLong) return Buffer.alloc(0);
    return parts.length === 1 ? part : Buffer.concat(backwards ? parts.reverse() : parts);
  }
}

/** The lines of a file from an offset on. A last line with no line break is still being written, and is left out. */
export function* linesFrom(path: string, offset = 0): Generator<Line> {
  const file = openSync(path, 'r');
  const [buffer, pieces] = [Buffer.allocUnsafe(CHUNK_BYTES), new Pieces()];
  try {
    for (let position = offset; ; ) {
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, CHUNK_BYTES, position));
      if (chunk.length === 0) return;
      let start = 0;
      for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, start)) {
        yield { bytes: pieces.finish(chunk.subarray(start, at)), end: position + at + 1 };
        start = at + 1;
      }
      pieces.add(chunk.subarray(start));
      position += chunk.length;
    }
  } finally {
    closeSync(file);
  }
}

/** The `within` bytes that come before the offset `end`. Left out, they reach to either end of the file. */
export interface Span {
  within?: number;
  end?: number;
}

/** The lines that hold `mark`, last first. The first one given may be cut short. */
export function* linesBackwards(
  path: string,
  mark = '',
  { within = Number.POSITIVE_INFINITY, end }: Span = {},
): Generator<Buffer> {
  const file = openSync(path, 'r');
  const [buffer, pieces] = [Buffer.allocUnsafe(CHUNK_BYTES), new Pieces()];
  const needle = Buffer.from(mark);
  try {
    const size = end ?? fstatSync(file).size;
    for (let position = size; position > 0; ) {
      if (size - position >= within) return;
      const length = Math.min(CHUNK_BYTES, position);
      position -= length;
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, length, position));
      const [first, last] = [chunk.indexOf(NEWLINE), chunk.lastIndexOf(NEWLINE)];
      if (first >= 0) {
        const spanning = pieces.finish(chunk.subarray(last + 1), true);
        if (spanning.includes(needle)) yield spanning;
        yield* linesHolding(needle, chunk.subarray(first, last + 1)).reverse();
      }
      pieces.add(first < 0 ? chunk : chunk.subarray(0, first));
    }
    const opening = pieces.finish(Buffer.alloc(0), true);
    if (opening.includes(needle)) yield opening;
  } finally {
    closeSync(file);
  }
}

/** Searching a whole block is several times faster than searching each line. It begins and ends with a line break. */
function linesHolding(needle: Buffer, block: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let at = block.indexOf(needle, 1); at > 0 && at < block.length; ) {
    const end = block.indexOf(NEWLINE, at);
    lines.push(block.subarray(block.lastIndexOf(NEWLINE, at - 1) + 1, end));
    at = block.indexOf(needle, end + 1);
  }
  return lines;
}
