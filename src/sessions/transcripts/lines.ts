import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

const CHUNK_BYTES = 1024 * 1024;
/** A longer line is an image or a dump. It is passed over, so that memory stays bounded. */
const LINE_LIMIT = 8 * 1024 * 1024;
const NEWLINE = 0x0a;

export interface Line {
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

/** The lines of a file, last first. The first one given may be half written. */
export function* linesBackwards(path: string): Generator<Buffer> {
  const file = openSync(path, 'r');
  const [buffer, pieces] = [Buffer.allocUnsafe(CHUNK_BYTES), new Pieces()];
  try {
    for (let position = fstatSync(file).size; position > 0; ) {
      const length = Math.min(CHUNK_BYTES, position);
      position -= length;
      let chunk = buffer.subarray(0, readSync(file, buffer, 0, length, position));
      for (let at = chunk.lastIndexOf(NEWLINE); at >= 0; at = chunk.lastIndexOf(NEWLINE)) {
        yield pieces.finish(chunk.subarray(at + 1), true);
        chunk = chunk.subarray(0, at);
      }
      pieces.add(chunk);
    }
    yield pieces.finish(Buffer.alloc(0), true);
  } finally {
    closeSync(file);
  }
}
