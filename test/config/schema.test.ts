import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { parseSettings } from '../../src/config/parse.ts';
import { starterFile } from '../../src/config/starter.ts';
import { ROOT } from '../support/sandbox.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const schema = JSON.parse(read('schema/settings.schema.json'));
const validate = new Ajv({ strictTuples: false }).compile(schema);

function expectClean(text) {
  validate(parse(text));
  expect(validate.errors).toBeNull();
  parseSettings(text, 'example', (warning) => expect.fail(warning));
}

const pages = readdirSync(join(ROOT, 'docs'), { recursive: true }).filter((name) => name.endsWith('.md'));
const examples = ['README.md', ...pages.map((name) => `docs/${name}`)].flatMap((page) =>
  [...read(page).matchAll(/```toml\n(.*?)```/gs)].map(([, text]) => [page, text]),
);

test.each(examples)('an example in %s is valid, to ad and to an editor', (_, text) => expectClean(text));

test('the starter file is valid, also with its examples switched on', () => {
  expectClean(starterFile([{ purpose: 'test', command: 'make "all\\tests"', file: 'Makefile' }]));
  expectClean(starterFile([]).replace(/^# (?=\w+ = )/gm, ''));
});

function keysOf({ properties = {}, additionalProperties }, path = []) {
  return Object.entries(additionalProperties ? { mine: additionalProperties } : properties).flatMap(
    ([name, inner]) =>
      inner.type === 'object' ? keysOf(inner, [...path, name]) : [[[...path, name].join('.'), inner]],
  );
}

test('every key says what its default is, and may be set to it', () => {
  const keys = keysOf(schema);
  const unsaid = keys.filter(
    ([, key]) => key.default === undefined && !key.description.includes('Default: '),
  );
  expect(unsaid).toEqual([]);
  const lines = keys.flatMap(([name, key]) =>
    key.default === undefined ? [] : `${name} = ${JSON.stringify(key.default)}`,
  );
  expect(lines).toContain('test.timeout = 900');
  expectClean(lines.join('\n'));
});

test.each([
  ['agnet = "pi"', ''],
  ['agent = ""', '/agent'],
  ['gates.strikt = true', '/gates'],
  ['gates.strict = "maybe"', '/gates/strict'],
  ['merge.strategy = "ff"', '/merge/strategy'],
  ['test.on = ["pull"]', '/test/on/0'],
  ['test.timeout = 0', '/test/timeout'],
  ['tmux.colours.pr = "#f80"', '/tmux/colours/pr'],
  ['kinds.docs.prefx = "d/"', '/kinds/docs'],
  ['agents.mine.screen.idle = ">"', '/agents/mine/screen'],
  ['gates.commit_rules.type-enums = [0]', '/gates/commit_rules'],
  ['gates.commit_rules.type-enum = [2, "always"]', '/gates/commit_rules/type-enum'],
  ['gates.commit_rules.type-empty = [2, "never", 1]', '/gates/commit_rules/type-empty'],
  ['gates.commit_rules.type-case = [2, "always", "tall"]', '/gates/commit_rules/type-case'],
])('%s is marked by an editor, and by ad', (text, place) => {
  expect(validate(parse(text))).toBe(false);
  expect(validate.errors.at(-1).instancePath).toBe(place);
  expect(() => parseSettings(text, 'example', (warning) => expect.fail(warning))).toThrow(
    'example, line 1: ',
  );
});
