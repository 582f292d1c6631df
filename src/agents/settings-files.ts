import { readFileSync } from 'node:fs';
import { parseJsonWithComments } from '../text/json.ts';

/** One of an agent's own files of settings. */
export interface SettingsFile {
  /** Its path, or the flag that stands in for one. */
  place: string;
  values: unknown;
}

/** Those that can be read. The agent itself reports the ones that cannot. */
export function readSettingsFiles(
  paths: string[],
  parse: (text: string) => unknown = parseJsonWithComments,
): SettingsFile[] {
  return paths.flatMap((place) => {
    try {
      return { place, values: parse(readFileSync(place, 'utf8').replace(/^\ufeff/, '')) };
    } catch {
      return [];
    }
  });
}

export function valueAt(values: unknown, ...path: string[]): unknown {
  return path.reduce((table, key) => (table as Record<string, unknown> | null | undefined)?.[key], values);
}

/** A setting as the last of the files that has it gives it. */
export function settingIn(files: SettingsFile[], ...path: string[]): { place?: string; value?: unknown } {
  const file = files.findLast(({ values }) => valueAt(values, ...path) !== undefined);
  return file ? { place: file.place, value: valueAt(file.values, ...path) } : {};
}

/** The strings of a setting that may hold one or a list. */
export function stringsOf(value: unknown): string[] {
  return [value].flat().filter((each) => typeof each === 'string');
}

/** The values that the arguments give a flag, as `--flag value` or `--flag=value`. */
export function flagValues(args: string[], ...names: string[]): string[] {
  return args.flatMap((arg, index) => {
    if (names.includes(args[index - 1] ?? '')) return arg;
    const name = names.find((each) => arg.startsWith(`${each}=`));
    return name ? arg.slice(name.length + 1) : [];
  });
}

export function hooksAreOff(agent: string, cause: string): string {
  return `${agent} runs none of ad's hooks, because of ${cause}. Its shell commands pass no gate but git's hooks, and its state is read from its screen.`;
}

export function lacksKey(agent: string, action: string, place: string | undefined): string {
  return `${agent} has no key that ad can press to ${action}. Bind one in ${place}.`;
}
