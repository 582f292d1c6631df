import { join } from 'node:path';
import { load as parseYaml } from 'js-yaml';
import { parse as parseToml } from 'smol-toml';
import type { ProjectCommand } from '../../config/commands.ts';
import type { Project } from '../../config/load.ts';
import { isTable } from '../../config/values.ts';
import { namesIn, readText } from '../../host/files.ts';
import { readModule } from './data.ts';
import { type Checker, type Rules, readCommitizen, readCommitlint } from './rules.ts';

export type Linter = 'commitlint' | 'cz check';

/** A project's own rules for commit messages. */
export interface Convention {
  linter: Linter;
  file: string;
  /** Nothing where only the project's linter can apply them. */
  checker: Checker | undefined;
}

interface Source {
  linter: Linter;
  file: string;
  /** For a file that others share: what shows that the linter has a part in it, and the keys that lead there. */
  part?: [mark: RegExp, ...keys: string[]];
}

const endings = (stem: string, list: string): string[] => list.split(' ').map((ending) => stem + ending);
const sources = (linter: Linter, files: string[], part?: Source['part']): Source[] =>
  files.map((file) => ({ linter, file, part }));

/** In the order in which each linter looks. */
const SOURCES = [
  ...sources('commitlint', ['package.json'], [/"commitlint"\s*:\s*\{/, 'commitlint']),
  ...sources('commitlint', ['package.yaml'], [/^commitlint:/m, 'commitlint']),
  ...sources('commitlint', [
    '.commitlintrc',
    ...endings('.commitlintrc.', 'json yaml yml js cjs mjs'),
    ...endings('commitlint.config.', 'js cjs mjs'),
    ...endings('.commitlintrc.', 'ts cts mts'),
    ...endings('commitlint.config.', 'ts cts mts'),
  ]),
  ...sources(
    'cz check',
    ['.cz.toml', 'cz.toml', 'pyproject.toml'],
    [/^\[tool\.commitizen/m, 'tool', 'commitizen'],
  ),
  ...sources('cz check', ['.cz.json', 'cz.json', '.cz.yaml', 'cz.yaml'], [/commitizen"?\s*:/, 'commitizen']),
];

/**
 * Reads the files as it does `.ad.toml`, and runs none. Each may cost a call to git,
 * so with a `checkout` only those that it or the primary checkout has are read.
 */
export async function findConvention(project: Project, checkout?: string): Promise<Convention | undefined> {
  const { repository, settings, read } = project;
  const folder = checkout && (repository.bare ? checkout : repository.root);
  const names = folder === undefined ? undefined : new Set(namesIn(folder));
  for (const { linter, file, part: [mark, ...keys] = [] } of SOURCES) {
    if (folder && (!names?.has(file) || mark?.test(readText(join(folder, file)) ?? '') === false)) continue;
    const text = (await read(file))?.replace(/^\ufeff/, '');
    if (!text?.trim() || mark?.test(text) === false) continue;
    try {
      const data = keys.reduce((table, key) => (isTable(table) ? table[key] : undefined), dataIn(file, text));
      if (data === undefined) continue;
      const overrides = (settings.gates?.commit_rules ?? {}) as Rules;
      const checker = linter === 'commitlint' ? await readCommitlint(data, overrides) : readCommitizen(data);
      return { linter, file, checker };
    } catch {
      return { linter, file, checker: undefined };
    }
  }
  return undefined;
}

function dataIn(file: string, text: string): unknown {
  if (file.endsWith('.toml')) return parseToml(text);
  if (file.endsWith('.json')) return JSON.parse(text);
  return /\.[cm]?[jt]s$/.test(file) ? readModule(text) : parseYaml(text);
}

/** The linter, where `ad` would have to run it. That runs the repository's code, so the user must accept it. */
export function lintCommands(convention: Convention | undefined): ProjectCommand[] {
  if (!convention || convention.checker) return [];
  return [{ purpose: 'commit-lint', command: convention.linter, file: convention.file }];
}
