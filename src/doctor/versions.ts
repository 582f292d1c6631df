export function versionIn(text: string): string | undefined {
  return /\d+(\.\d+)+[a-z]?/.exec(text)?.[0];
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}
