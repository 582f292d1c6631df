import { parse, TomlError } from 'smol-toml';
import * as z from 'zod/mini';
import { Failure } from '../errors.ts';
import type { Warn } from '../store/read.ts';
import { nearest } from '../text/nearest.ts';
import { type Settings, settingsSchema } from './schema.ts';

const LIMIT = 1024 * 1024;

/** Reads the text of a settings file. `file` is its name, for messages. */
export function parseSettings(text: string, file: string, warn: Warn): Settings {
  const written = parseToml(text, file);
  const parsed = settingsSchema.safeParse(written);
  if (!parsed.success) {
    const [first, ...others] = parsed.error.issues.map(({ path, message }) => {
      const line = lineOf(text, path);
      return `${file}${line ? `, line ${line}` : ''}: ${path.join('.')} must be ${message}.`;
    });
    throw new Failure(first ?? `${file} is not valid.`, {
      details: others,
      hint: 'Correct it, then try again.',
    });
  }
  for (const complaint of unknownKeys(written, settingsSchema, [])) warn(`${file}: ${complaint}`);
  return parsed.data;
}

function parseToml(text: string, file: string): unknown {
  if (text.length > LIMIT) throw new Failure(`${file} is larger than 1 MiB.`);
  if (/[\0\ufffd]/.test(text)) throw new Failure(`${file} is not UTF-8 text.`, { hint: 'Save it as UTF-8.' });
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const reason = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new Failure(`${file}, line ${error.line}: ${reason}.`, {
      details: error.codeblock.trimEnd().split('\n'),
      hint: 'Correct it, then try again.',
    });
  }
}

/** The parser keeps no positions, so this looks for each part of the key in turn. */
function lineOf(text: string, path: PropertyKey[]): number | undefined {
  const lines = text.split('\n').map((line) => line.split('=')[0]?.replace(/#.*/, '') ?? '');
  let found: number | undefined;
  for (const key of path.filter((part) => typeof part === 'string')) {
    const at = lines.findIndex((line, index) => index >= (found ?? 0) && line.split(/[^\w-]+/).includes(key));
    if (at >= 0) found = at;
  }
  return found === undefined ? undefined : found + 1;
}

function unknownKeys(written: unknown, schema: z.core.$ZodType, path: string[]): string[] {
  if (schema instanceof z.ZodMiniOptional) return unknownKeys(written, schema.def.innerType, path);
  if (schema instanceof z.ZodMiniLazy) return unknownKeys(written, schema.def.getter(), path);
  const pairs = Object.entries(written ?? {});
  if (schema instanceof z.ZodMiniRecord) {
    return pairs.flatMap(([key, value]) => unknownKeys(value, schema.def.valueType, [...path, key]));
  }
  if (!(schema instanceof z.ZodMiniObject)) return [];
  const known = Object.keys(schema.shape);
  return pairs.flatMap(([key, value]) => {
    const inner = known.includes(key) && schema.shape[key];
    if (inner) return unknownKeys(value, inner, [...path, key]);
    const meant = [...path, nearest(key, known)].join('.');
    return [`${[...path, key].join('.')} is not a setting. The nearest one is ${meant}.`];
  });
}
