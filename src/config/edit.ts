import { appendFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { Failure } from '../errors.ts';
import { asText, readBytes, rewriteBytes } from '../host/bytes.ts';
import { requireWritable } from '../host/writable.ts';
import { ensureStateFolder, statePath } from '../store/paths.ts';
import { parseSettings } from './parse.ts';
import type { Settings } from './schema.ts';

interface Edit {
  /** Gets the file's bytes, ending in a line break, and the break that it uses. */
  rewrite(bytes: string, lineBreak: string): string;
  /** What the settings are to say afterwards. */
  wanted(before: Settings): Settings;
  /** How to do it by hand. */
  hint: string;
}

/** Edits the user's settings as text, so that all else stays as it was typed. TOML has many forms, so the result is checked. */
export function editUserSettings({ rewrite, wanted, hint }: Edit): void {
  const path = statePath('settings.toml');
  const parse = (bytes: string) => parseSettings(asText(bytes), path, () => {});
  const before = readBytes(path) ?? '';
  const goal = wanted(parse(before));
  const isRight = (bytes: string) =>
    isDeepStrictEqual({ hosts: {}, ...parse(bytes) }, { hosts: {}, ...goal });
  if (isRight(before)) return;
  requireWritable(path, hint);
  const lineBreak = before.includes('\r\n') ? '\r\n' : '\n';
  const after = rewrite(before.replace(/[^\n]$/, `$&${lineBreak}`), lineBreak);
  try {
    if (!isRight(after)) throw new Error('It would say something else.');
  } catch (cause) {
    throw new Failure(`${path} has that setting in a form that ad cannot change.`, { hint, cause });
  }
  ensureStateFolder();
  appendFileSync(path, '', { mode: 0o600 });
  rewriteBytes(path, after);
}
