import * as z from 'zod/mini';
import { Failure } from '../errors.ts';
import type { Warn } from '../store/read.ts';
import { decodeUserText } from '../text/decode.ts';
import { nearest } from '../text/nearest.ts';
import { normalise } from './normalise.ts';
import { type Settings, settingsSchema } from './schema.ts';
import { indexLines, parseToml } from './toml.ts';
import { folded, isTable, unwrapped } from './values.ts';

type SettingWarning = [path: string[], message: string];

/** Values that are allowed, but cannot do what their writer meant. */
function warningsAboutSettings({ gates, worktrees, tmux }: Settings): SettingWarning[] {
  const warnings: SettingWarning[] = [];
  for (const pattern of gates?.protected ?? []) {
    const flaw = flawInBranchPattern(pattern);
    if (flaw) warnings.push([['gates', 'protected'], `has "${pattern}", which ${flaw}`]);
  }
  // In double quotes, the \t of "..\trees" has become a tab.
  if (/[\\\t\n\r\f\b]/.test(worktrees?.dir ?? ''))
    warnings.push([['worktrees', 'dir'], 'has a backslash, which does not separate folders. Use /']);
  if (/^(\$|%\w+%)/.test(worktrees?.dir ?? ''))
    warnings.push([
      ['worktrees', 'dir'],
      'starts with a variable, which is not expanded. Use ~ for your home',
    ]);
  for (const [group, colour = ''] of Object.entries(tmux?.colours ?? {})) {
    if (/^[a-f\d]{6}$/.test(colour))
      warnings.push([['tmux', 'colours', group], `needs a #, as in "#${colour}"`]);
  }
  return warnings;
}

function flawInBranchPattern(pattern: string): string | undefined {
  if (/[\s,]/.test(pattern)) return 'is taken as one name. Put each branch in quotes of its own';
  if (/[\\?[^~:]/.test(pattern)) return 'no branch can match. The only wildcard is *';
  if (/^(refs\/heads|origin)\//.test(pattern))
    return 'is not how a local branch is named. Leave out the prefix';
  const lower = pattern.toLowerCase();
  const isMiscased = pattern !== lower && (lower === 'main' || lower === 'master');
  return isMiscased ? `does not protect ${lower}. Letter case counts in a branch's name` : undefined;
}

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
