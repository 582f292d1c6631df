import picocolors from 'picocolors';

export type Colours = ReturnType<typeof picocolors.createColors>;

/** Decided per stream: picocolors on its own colours a pipe when `CI` is set. */
export function coloursFor(stream: { isTTY?: boolean }): Colours {
  return picocolors.createColors(
    Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== 'dumb',
  );
}
