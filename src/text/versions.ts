import { engines } from '../../package.json';

export function versionIn(text: string): string | undefined {
  return /\d+(\.\d+)+[a-z]?/.exec(text)?.[0];
}

export function isOlder(version: string, than: string): boolean {
  // Not Intl's numeric collation, which takes milliseconds to load.
  const sortable = (text: string) => text.replace(/\d+/g, (digits) => digits.padStart(8, '0'));
  return sortable(version) < sortable(than);
}

/** Node has one for each line of releases. */
export function leastVersionOf(program: 'node' | 'git' | 'tmux', version: string): string {
  if (program !== 'node') return { git: '2.39', tmux: '3.3' }[program];
  const leasts = engines.node.split('||').map((range) => versionIn(range) ?? '');
  const major = (text: string) => Number.parseInt(text, 10);
  return leasts.find((each) => major(each) >= major(version)) ?? leasts.at(-1) ?? '';
}

/** What is wrong with the version that a program has printed, if anything. */
export function shortfallOf(program: 'node' | 'git' | 'tmux', printed: string): string | undefined {
  const version = versionIn(printed);
  const least = leastVersionOf(program, version ?? '');
  return version && isOlder(version, least) ? `${version} is too old. Install ${least} or newer.` : undefined;
}
