import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callsIn, faultsInMarkdown, faultsInScript, program } from '../support/command-lines.ts';
import { ROOT } from '../support/sandbox.ts';
import { emptySandbox } from '../support/setup.ts';
import { PAGES, readPage } from './pages.ts';

const COMMANDS = readdirSync(join(ROOT, 'src/cli/commands')).flatMap((file) =>
  readFileSync(join(ROOT, 'src/cli/commands', file), 'utf8').match(/(?<=define\(\s*')[a-z]+/g),
);

test.each(COMMANDS)('ad %s --help explains each argument and flag, with examples that parse', (name) => {
  const command = program.commands.find((each) => each.name() === name);
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const examples = help.split('\nExamples:\n')[1];
  expect(callsIn(examples).map(([called]) => called)).toContain(name);
  expect(faultsInScript(examples)).toEqual([]);
  const unexplained = [...command.registeredArguments, ...command.options].filter(
    (each) => !each.description,
  );
  expect(unexplained.map((each) => each.name())).toEqual([]);
});

test('ad --help lists every command under a heading, and points to the demo', async () => {
  const help = await emptySandbox().ad('--help');
  expect(help.match(/(?<=^ {2})[a-z]+/gm).sort()).toEqual([...COMMANDS, 'help'].sort());
  expect(help).toMatch(/^Tasks:\n {2}new [\s\S]*"ad demo"/m);
});

test.each(PAGES)('every ad command in %s parses', (page) => {
  expect(faultsInMarkdown(readPage(page))).toEqual([]);
});

test.each([
  ['```sh\nad ship login\n```', 'unknown command'],
  ['```sh\ncd "$(ad path --full)"\n```', 'unknown option'],
  ['```sh\nad merge --strategy octopus\n```', 'is invalid'],
  ['```sh\ngit diff | ad send\n```', 'missing required argument'],
  ['```\n$ ad open one two\n```', 'too many arguments'],
  ['Run `ad ship`.', 'no such command'],
  ['Run `ad rm <ref> [--hard]`.', 'no such flag'],
])('the check catches %j', (markdown, fault) => {
  expect(faultsInMarkdown(markdown)).toEqual([expect.stringContaining(fault)]);
});

test('the manual lists every error code', () => {
  const source = readdirSync(join(ROOT, 'src'), { recursive: true })
    .filter((path) => path.endsWith('.ts'))
    .map((path) => readFileSync(join(ROOT, 'src', path), 'utf8'));
  const codes = new Set(source.join().match(/(?<=\bcode: ')[a-z_]+/g));
  const errors = readPage('docs/json.md').split('## Errors')[1];
  expect(codes).toContain('conflict');
  expect([...codes].filter((code) => !errors.includes(`\`${code}\``))).toEqual([]);
});
