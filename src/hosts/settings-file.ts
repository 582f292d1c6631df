import { appendFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { parseSettings } from '../config/parse.ts';
import type { Settings } from '../config/schema.ts';
import { Failure } from '../errors.ts';
import { asBytes, asText, linesOf, readBytes, rewriteBytes } from '../host/bytes.ts';
import { ensureStateFolder, statePath } from '../store/paths.ts';

type Entry = NonNullable<Settings['hosts']>[string];

/** Writes a host's table into the user's settings, or with no `entry` takes it out. All else stays as it was typed. */
export function writeHost(name: string, entry: Entry | undefined): void {
  const path = statePath('settings.toml');
  const before = readBytes(path) ?? '';
  const parse = (bytes: string) => parseSettings(asText(bytes), path, () => {});
  const wanted = parse(before);
  if (isDeepStrictEqual(wanted.hosts?.[name], entry)) return;

  const header = new RegExp(`^\\s*\\[\\s*hosts\\s*\\.\\s*["']?${name}["']?\\s*\\]`);
  let isInside = false;
  const kept = linesOf(before).filter((line) => {
    if (/^\s*\[/.test(line)) isInside = header.test(line);
    return !isInside || /^\s*#/.test(line);
  });
  const values = Object.entries(entry ?? {}).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const end = before.includes('\r\n') ? '\r\n' : '\n';
  const table = entry ? [`[hosts.${name}]`, ...values].map((line) => asBytes(line) + end).join('') : '';
  const after = kept.join('').replace(/[^\n]$/, `$&${end}`) + table;

  const withoutIt = ({ hosts: { [name]: _, ...others } = {}, ...rest }: Settings) => [others, rest];
  const isRight = () => {
    const now = parse(after);
    return isDeepStrictEqual([now.hosts?.[name], withoutIt(now)], [entry, withoutIt(wanted)]);
  };
  try {
    if (!isRight()) throw new Error('It would say something else.');
    ensureStateFolder();
    appendFileSync(path, '', { mode: 0o600 });
    rewriteBytes(path, after);
  } catch (cause) {
    throw new Failure(`${path} is read-only, or has its hosts in a form that ad cannot change.`, {
      hint: entry ? `Put this in it yourself:\n${asText(table)}` : `Take ${name} out of it yourself.`,
      cause,
    });
  }
}
