/** A short name, safe for a file, that stands for these values together. */
export function digest(...values: string[]): string {
  // Loaded on use, since most commands hash nothing.
  const { createHash } = process.getBuiltinModule('node:crypto');
  return createHash('sha256').update(JSON.stringify(values)).digest('hex').slice(0, 24);
}
