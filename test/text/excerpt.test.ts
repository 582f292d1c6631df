import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { failureExcerpt } from '../../src/text/excerpt.ts';

const recording = (name: string): string =>
  readFileSync(new URL(`../fixtures/test-output/${name}.txt`, import.meta.url), 'utf8');
const steps = (amount: number): string => Array.from({ length: amount }, (_, n) => `step ${n}\n`).join('');

/** What failed, its message, its place, and the summary. */
const RECORDINGS: Record<string, string[]> = {
  'node20-npm': ['not ok 3 - adds tax', 'deep-equal', 'total: 107', 'cart.test.js:5:10', '# fail 1'],
  'node20-nested': ['has no owner', 'Cannot read properties of null', 'nested.test.js:8:37', '# fail 2'],
  'node20-syntax': ['not ok 1', "Unexpected token ';'", 'syntax.test.js:2', '# fail 1'],
  'node20-late': ['starts a timer', 'late boom', 'late.test.js:2:63', '# fail 1'],
  'node26-npm': ['✖ adds tax', 'deep-equal', 'total: 107', 'cart.test.js:5:10', 'ℹ fail 1'],
  'node26-nested': ['✖ has no owner', 'Cannot read properties of null', 'nested.test.js:8:37', 'ℹ fail 2'],
  'node26-import': ['✖ import.test.js', "Cannot find module './missing.js'", 'import.test.js:2:1'],
  'vitest-colour': ['cart.test.js > adds tax', 'expected { total: 107 }', 'cart.test.js:5:26', '1 failed |'],
  'jest-verbose': ['● adds tax', '"total": 107', 'cart.test.js:5:26', '161 passed'],
  'jest-load': ['Cannot find module', 'import.test.js:2:1', 'syntax.test.js: Unexpected token (2:10)'],
  'mocha-many': ['1) adds tax', 'total: 107', 'many.test.js:5:10', '5) rounds 3', '42 failing'],
  'pytest-many': ['test_adds_tax', "{'total': 107} !=", 'test_many.py:6', 'JSONDecodeError: E', '42 failed'],
  'pytest-load': ['collecting test_import.py', "No module named 'missing'", 'test_import.py:1', '1 error'],
  'unittest-verbose': ['FAIL: test_adds_tax', '107 != 108', 'test_cart.py", line 4', 'FAILED (failures=1'],
  'go-make': ['FAIL: TestAddsTax', 'cart_test.go:4: total = 107', 'cart_test.go:5: no owner', 'make: ***'],
  'go-panic': ['b_test.go:3:9: undefined', 'FAIL: TestOwner', 'nil map', 'p_test.go:3', 'FAIL\tshop/p'],
  'cargo-backtrace': ['adds_tax', 'left: 107', 'src/lib.rs:2:25', 'InvalidDigit', '2 failed'],
  'cargo-compile': ['mismatched types', 'expected `u8`', 'tests/bad.rs:1:31', 'could not compile'],
  'tsc-many': ["cart.ts(1,14): error TS2322: Type 'string'"],
};

test.each(Object.entries(RECORDINGS))('the excerpt of %s says what failed', (name, wanted) => {
  const excerpt = failureExcerpt(recording(name));
  const text = excerpt.join('\n');
  for (const part of wanted) expect(text).toContain(part);
  expect(excerpt.length).toBeLessThanOrEqual(50);
  expect(text).not.toMatch(/on purpose|not yet|unfinished|when it fails/);
  expect(text).not.toMatch(/\(node:|node_modules\/|\/rustc\/|testing\.go|duration_ms|\dms\)/);
  expect(failureExcerpt(recording(name).replaceAll('\n', '\r\n'))).toEqual(excerpt);
});

test('the last 40 lines would do for only one of the recordings', () => {
  const served = Object.entries(RECORDINGS).filter(([name, wanted]) => {
    const tail = recording(name).trimEnd().split('\n').slice(-40).join('\n');
    return wanted.every((part) => tail.includes(part));
  });
  expect(served.map(([name]) => name)).toEqual(['pytest-load']);
});

test('failures that do not fit are counted', () => {
  const excerpt = failureExcerpt(recording('tsc-many'));
  const named = excerpt.filter((line) => line.includes('error TS')).length;
  expect(excerpt.at(-1)).toBe(`… and ${70 - named} more not named here`);
});

test('source quoted in a failure is not taken for a pass or a TODO', () => {
  const quoted = '    ok = load()  # TODO cache\n    assert state == PASSED\n>       assert {';
  const text = failureExcerpt(recording('pytest-many').replace('>       assert {', quoted)).join('\n');
  expect(text).toContain('test_many.py:6: AssertionError');
});

test('a run that died before its report still names what had failed', () => {
  const [output = ''] = recording('cargo-backtrace').split('\nfailures:');
  expect(failureExcerpt(output)).toContain('test adds_tax ... FAILED');
});

test('short output is whole, as a terminal would leave it', () => {
  expect(failureExcerpt('10%\r100%\r\n\n\x1b[31mno\x1b[0m\n')).toEqual(['100%', '', 'no']);
  expect(failureExcerpt('\n')).toEqual([]);
});

test.each(['', '  1) a list that is no failure\n'])(
  'unknown output gives its errors and its tail',
  (start) => {
    const excerpt = failureExcerpt(`${start}${steps(100)}fatal: no database\n${steps(200)}`);
    expect(excerpt).toEqual(expect.arrayContaining(['fatal: no database', '…', 'step 190', 'step 199']));
    expect(excerpt.length).toBeLessThanOrEqual(50);
  },
);

test.each([' ', '_ ', '\x1b]a', '😀', 'not ok 1\nx\n', '=== RUN a\nx\n'])(
  'a million characters of %j give a bounded excerpt',
  (unit) => {
    const excerpt = failureExcerpt(`${steps(60)}x${unit.repeat(1e6 / unit.length)}x`);
    expect(excerpt.length).toBeLessThanOrEqual(50);
    for (const line of excerpt) expect(line.length).toBeLessThanOrEqual(240);
  },
);
