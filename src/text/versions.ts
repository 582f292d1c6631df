export function versionIn(text: string): string | undefined {
  return /\d+(\.\d+)+[a-z]?/.exec(text)?.[0];
}

export function isOlder(version: string, than: string): boolean {
  // Not Intl's numeric collation, which takes milliseconds to load.
  const sortable = (text: string) => text.replace(/\d+/g, (digits) => digits.padStart(8, '0'));
  return sortable(version) < sortable(than);
}
