import * as z from 'zod/mini';

const CASES = ['lower', 'upper', 'camel', 'kebab', 'pascal', 'sentence', 'snake', 'start'];

const isText = (value: unknown): boolean => typeof value === 'string';
const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const isCase = (value: unknown): boolean => CASES.some((name) => value === `${name}-case`);

/** A rule as commitlint writes it: level, condition, value. */
function rule(example: string, fits: (value: unknown) => boolean) {
  const message = `[0] for off, or like [2, "always"${example}], where 1 warns, 2 refuses and "never" inverts`;
  const isValid = ([level, when, value, ...rest]: unknown[]) =>
    level === 0 ||
    ((level === 1 || level === 2) && (when === 'always' || when === 'never') && fits(value) && !rest.length);
  return z.array(z.unknown(), message).check(z.refine(isValid, message));
}

function named<T>(schema: T, ...names: string[]): [string, T][] {
  return names.map((name) => [name, schema]);
}

const PARTS = ['header', 'type', 'scope', 'subject', 'body'];
const LENGTHS = [...PARTS, 'footer'].flatMap((part) => [`${part}-max-length`, `${part}-min-length`]);

/** commitlint's rules by name. It would throw on a wrong value, or ignore it, at the next commit. */
export const COMMIT_RULES = Object.fromEntries([
  ...named(
    rule('', (value) => value === undefined),
    ...['type', 'scope', 'subject', 'body', 'footer', 'references'].map((part) => `${part}-empty`),
    ...['header-trim', 'body-leading-blank', 'footer-leading-blank'],
    ...['subject-exclamation-mark', 'breaking-change-exclamation-mark'],
  ),
  ...named(
    rule(', 72', (value) => typeof value === 'number' && value >= 0),
    ...[...LENGTHS, 'body-max-line-length', 'footer-max-line-length'],
  ),
  ...named(
    rule(', "lower-case"', (value) => [value].flat().every(isCase)),
    ...PARTS.map((part) => `${part}-case`),
  ),
  ...named(rule(', ["a", "b"]', isTexts), 'type-enum', 'scope-enum', 'scope-delimiter-style'),
  ...named(rule(', "."', isText), 'header-full-stop', 'subject-full-stop', 'body-full-stop'),
  ...named(rule(', "Signed-off-by:"', isText), 'signed-off-by', 'trailer-exists'),
]);
