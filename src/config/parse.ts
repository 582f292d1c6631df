import * as z from 'zod/mini';
import { Failure } from '../errors.ts';
import type { Warn } from '../store/read.ts';
import { decodeUserText } from '../text/decode.ts';
import { nearest } from '../text/nearest.ts';
import { normalise } from './normalise.ts';
import { type Settings, settingsSchema } from './schema.ts';
import { indexLines, parseToml } from './toml.ts';
import { folded, isTable, unwrapped } from './values.ts';
import { warningsAboutSettings } from './warnings.ts';

/** Reads the text of a settings file. `file` is its name, for messages. */
export function parseSettings(source: string, file: string, warn: Warn): Settings {
  if (!source) return {};
  const text = decodeUserText(source, file);
  let lineOf: ReturnType<typeof indexLines> | undefined;
  const about = (path: PropertyKey[], message: string): string => {
    lineOf ??= indexLines(text);
    const line = lineOf(path);
    const key = path.filter((part) => typeof part === 'string').join('.');
    return `${file}${line ? `, line ${line}` : ''}: ${key} ${message}.`;
  };

  const written = parseToml(text, file);
  const split = splitModelName(written);
  if (split) {
    throw new Failure(about(['prices', ...split], 'has a dot in the name of its model, which needs quotes'), {
      hint: `Write [prices."${split.join('.')}"], then try again.`,
    });
  }
  const normalised = normalise(written, settingsSchema, [], (path, known, twin) =>
    warn(about(path, twin ? `is ignored, since ${twin} is the same setting` : notASetting(path, known))),
  );
  const parsed = settingsSchema.safeParse(normalised);
  if (!parsed.success) {
    const [first, ...others] = parsed.error.issues.map(({ path, message }) =>
      about(path, `must be ${message}`),
    );
    throw new Failure(first ?? `${file} is not valid.`, {
      details: others,
      hint: 'Correct it, then try again.',
    });
  }
  for (const [path, message] of warningsAboutSettings(parsed.data)) warn(about(path, message));
  return parsed.data;
}

/** To TOML, [prices.gpt-5.2] is a table "2" in a table "gpt-5". */
function splitModelName(written: unknown): string[] | undefined {
  const paths = (table: unknown): string[][] =>
    Object.entries(isTable(table) ? table : {})
      .filter(([, value]) => isTable(value))
      .flatMap(([key, value]) => [[key], ...paths(value).map((path) => [key, ...path])]);
  return paths(isTable(written) && written.prices).findLast((path) => path.length > 1);
}

function notASetting(path: string[], known: string[]): string {
  const key = path.at(-1) ?? '';
  // A key that is spelt right is usually one whose heading was forgotten.
  const [elsewhere, ...others] = settingsNamed(key, settingsSchema, []);
  if (!elsewhere || others.length > 0)
    return `is not a setting. The nearest one is ${[...path.slice(0, -1), nearest(key, known)].join('.')}`;
  const table = elsewhere.slice(0, -1).join('.');
  const place = table ? `under [${table}]` : 'above the first [table]';
  return `is not a setting. The nearest one is ${elsewhere.join('.')}, which goes ${place}`;
}

function settingsNamed(key: string, schema: z.ZodMiniObject, path: string[]): string[][] {
  return Object.entries(schema.shape).flatMap(([name, wrapped]) => {
    const inner = unwrapped(wrapped);
    if (inner instanceof z.ZodMiniObject) return settingsNamed(key, inner, [...path, name]);
    return folded(name) === folded(key) ? [[...path, name]] : [];
  });
}
