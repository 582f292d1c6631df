import * as z from 'zod/mini';
import { deferred, table } from './values.ts';

const CASES = ['lower', 'upper', 'camel', 'kebab', 'pascal', 'sentence', 'snake', 'start'];
const PARTS = ['header', 'type', 'scope', 'subject', 'body'];
const LENGTHS = [...PARTS, 'footer'].flatMap((part) => [`${part}-max-length`, `${part}-min-length`]);

/** A rule as commitlint writes it: level, condition, and for most a value. */
function rule(example: string, value?: z.ZodMiniType) {
  const message = `[0] for off, or like [2, "always"${example}], where 1 warns, 2 refuses and "never" inverts`;
  const off = z.tuple([z.literal(0)], z.unknown());
  const on = z.tuple([z.literal([1, 2]), z.enum(['always', 'never']), ...(value ? [value] : [])]);
  // commitlint checks what follows a 0, though it has no use for it.
  return z.union([off, on], message).check(z.overwrite((written) => (written[0] === 0 ? [0] : written)));
}

function named(build: () => z.ZodMiniType, ...names: string[]): [string, z.ZodMiniType][] {
  const schema = deferred(build);
  return names.map((name) => [name, schema]);
}

function lengthRule() {
  return rule(', 72', z.union([z.number().check(z.minimum(0, { abort: true })), z.literal(Infinity)]));
}

function caseRule() {
  const letterCase = z.enum(CASES.map((name) => `${name}-case`));
  return rule(', "lower-case"', z.union([letterCase, z.array(letterCase)]));
}

/** commitlint's rules by name. It would throw on a wrong value, or ignore it, at the next commit. */
export const commitRulesSchema = deferred(() =>
  table(
    Object.fromEntries([
      ...named(
        () => rule(''),
        ...['type', 'scope', 'subject', 'body', 'footer', 'references'].map((part) => `${part}-empty`),
        ...['header-trim', 'body-leading-blank', 'footer-leading-blank'],
        ...['subject-exclamation-mark', 'breaking-change-exclamation-mark'],
      ),
      ...named(lengthRule, ...LENGTHS, 'body-max-line-length', 'footer-max-line-length'),
      ...named(caseRule, ...PARTS.map((part) => `${part}-case`)),
      ...named(
        () => rule(', ["a", "b"]', z.array(z.string())),
        'type-enum',
        'scope-enum',
        'scope-delimiter-style',
      ),
      ...named(() => rule(', "."', z.string()), 'header-full-stop', 'subject-full-stop', 'body-full-stop'),
      ...named(() => rule(', "Signed-off-by:"', z.string()), 'signed-off-by', 'trailer-exists'),
    ]),
  ),
);
