import { delimiter, isAbsolute } from 'node:path';
import type { Repository } from '../git/repository.ts';
import { git } from '../git/run.ts';
import { listWorktrees } from '../git/worktrees.ts';
import { caller, homeFolder } from '../host/caller.ts';
import { isWithin, realPath } from '../host/files.ts';
import { shipped } from '../host/installation.ts';

/** What to change in the caller's environment. A variable without a value is taken out. */
export type Changes = Record<string, string | undefined>;

export const GO_SKIPS = /-(run|skip|short|list)\b/;
const MAKE_SKIPS = /(^-?| -)[a-zA-Z]*[inqt]|--(ignore-errors|dry-run|just-print|recon|question|touch)/;
/** With such a value, tests are skipped, their failure is overlooked, or they find packages that a clone lacks. */
const STEERING: Record<string, RegExp> = {
  PYTEST_ADDOPTS: /./,
  MAKEFLAGS: MAKE_SKIPS,
  GNUMAKEFLAGS: MAKE_SKIPS,
  MAKEFILES: /./,
  GOFLAGS: GO_SKIPS,
  PYTHONOPTIMIZE: /./,
  NODE_PATH: /(^|:)\//,
  NODE_OPTIONS: /--test-/,
  NODE_TEST_CONTEXT: /./,
  NPM_CONFIG_NODE_OPTIONS: /--test-/,
  NPM_CONFIG_SCRIPT_SHELL: /(?<!sh)$/,
  NPM_CONFIG_IF_PRESENT: /true|1/,
  NPM_CONFIG_LEGACY_PEER_DEPS: /true|1/,
  NPM_CONFIG_FORCE: /true|1/,
};
/** These only say where the caller is, so nobody needs to be told that they went. */
const INCIDENTAL = /^(_|(OLD)?PWD|INIT_CWD|PS1|(AD|DIRENV|npm)_\w+)$/;

/** The repository's checkouts besides this one. One that holds the home folder would hold nearly everything. */
export async function otherCheckouts(repository: Repository, directory: string): Promise<string[]> {
  return (await listWorktrees(repository))
    .map((worktree) => worktree.directory)
    .filter((other) => other !== directory && !isWithin(realPath(homeFolder()), other));
}

export function leadsInto(others: string[], directory: string, given: string): boolean {
  const path = resolved(given);
  return !isWithin(path, directory) && others.some((other) => isWithin(path, other));
}

/** Keeps a command in one checkout from running another's code, as an active virtualenv or direnv would have it. */
export async function isolatedIn(repository: Repository, directory: string): Promise<Changes> {
  const [others, pythonProjects] = await Promise.all([
    otherCheckouts(repository, directory),
    git(directory, ['ls-files', '--', '*pyproject.toml', '*setup.py']),
  ]);
  const leadsAway = (word: string) => leadsInto(others, directory, word.replace(/^\/+/, '/'));
  // A path may stand anywhere, as in `-I/app/lib` or `sqlite:////app/db`, and may have blanks in it.
  const mentionsOther = (text: string) =>
    [
      text,
      ...(text.match(/\/[^\s=,;"']*/g) ?? []),
      ...others.map((other) => text.slice(Math.max(0, text.indexOf(other)))),
    ]
      .filter(isAbsolute)
      .some(leadsAway);

  const changes: Changes = {};
  for (const [name, value = ''] of Object.entries(caller().env)) {
    const parts = value.split(delimiter);
    const kept = parts.filter((part) => !mentionsOther(part));
    if (STEERING[name.toUpperCase()]?.test(value)) changes[name] = undefined;
    else if (kept.length < parts.length)
      changes[name] = (/(PATH|DIRS|LIB)$/.test(name) && kept.join(delimiter)) || undefined;
  }
  if (!pythonProjects) return changes;
  // An editable install names its checkout in a file, which only Python can be relied on to find.
  const { PYTHONPATH } = { ...caller().env, ...changes };
  const path = [shipped('shell', 'python'), PYTHONPATH].filter(Boolean).join(delimiter);
  return { ...changes, PYTHONPATH: path, AD_CHECKOUT: directory };
}

function resolved(path: string): string {
  try {
    return realPath(path);
  } catch {
    // Not every value that starts with a slash is a path.
    return path;
  }
}

/** For a failure that may come of it. */
export function describeChanges(changes: Changes): string[] {
  const { env } = caller();
  const names = Object.entries(changes)
    .filter(
      ([name, value]) =>
        env[name] &&
        (name.toUpperCase() in STEERING || !INCIDENTAL.test(name)) &&
        !value?.includes(env[name]),
    )
    .map(([name, value]) => (value ? `part of ${name}` : name));
  if (names.length === 0) return [];
  return [`It ran without ${names.join(', ')}, which would lead out of the checkout or leave tests out.`];
}
