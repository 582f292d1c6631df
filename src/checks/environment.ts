import { delimiter, isAbsolute } from 'node:path';
import type { Repository } from '../git/repository.ts';
import { git } from '../git/run.ts';
import { listWorktrees } from '../git/worktrees.ts';
import { caller, homeFolder } from '../host/caller.ts';
import { isWithin, realPath } from '../host/files.ts';
import { shipped } from '../host/installation.ts';
import { findProgram } from '../host/programs.ts';
import { capture } from '../host/run.ts';

/** What to change in the caller's environment. A variable without a value is taken out. */
export type Changes = Record<string, string | undefined>;

/** With such a value, a test runner skips tests or overlooks their failure. */
const STEERING: Record<string, RegExp> = {
  PYTEST_ADDOPTS: /./,
  MAKEFLAGS: /(^| -)[a-zA-Z]*[inqt]|--(ignore-errors|dry-run|just-print|touch)/,
  GOFLAGS: /-(run|skip|short|list)\b/,
  NODE_OPTIONS: /--test-/,
  NODE_TEST_CONTEXT: /./,
};
/** These only say where the caller is, so nobody needs to be told that they went. */
const INCIDENTAL = /^(_|(OLD)?PWD|INIT_CWD|PS1|(AD|DIRENV|npm)_\w+)$/;

/** Keeps a command in one checkout from running another's code, as an active virtualenv or direnv would have it. */
export async function isolatedIn(repository: Repository, directory: string): Promise<Changes> {
  const [worktrees, pythonProjects] = await Promise.all([
    listWorktrees(repository),
    git(directory, ['ls-files', '--', '*pyproject.toml', '*setup.py']),
  ]);
  const others = worktrees
    .map((worktree) => worktree.directory)
    .filter((other) => other !== directory && !isWithin(realPath(homeFolder()), other));
  const leadsAway = (word: string) => {
    const path = resolved(word.replace(/^\/+/, '/'));
    return !isWithin(path, directory) && others.some((other) => isWithin(path, other));
  };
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
    if (STEERING[name]?.test(value)) changes[name] = undefined;
    else if (kept.length < parts.length)
      changes[name] = (/(PATH|DIRS|LIB)$/.test(name) && kept.join(delimiter)) || undefined;
  }
  if (!pythonProjects) return changes;
  // An editable install names its checkout in a file, which only Python can be relied on to find.
  const { PYTHONPATH } = { ...caller().env, ...changes };
  const path = [shipped('shell', 'python'), PYTHONPATH].filter(Boolean).join(delimiter);
  return { ...changes, PYTHONPATH: path, AD_CHECKOUT: directory };
}

/** Has test runners run the tests, where they would repeat an earlier verdict from a cache outside the checkout. */
export async function withoutCachedVerdicts(directory: string, changes: Changes): Promise<Changes> {
  const uncached = { ...changes, TURBO_FORCE: 'true', NX_SKIP_NX_CACHE: 'true' };
  if (!findProgram('go') || !(await git(directory, ['ls-files', '--', '*go.mod']))) return uncached;
  // The variable takes the place of flags that `go env -w` has stored.
  const { stdout } = await capture('go', ['env', 'GOFLAGS'], {
    cwd: '/',
    env: { ...caller().env, ...changes },
  });
  return { ...uncached, GOFLAGS: `${stdout.trim()} -count=1`.trim() };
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
    .filter(([name, value]) => env[name] && !INCIDENTAL.test(name) && !value?.includes(env[name]))
    .map(([name, value]) => (value ? `part of ${name}` : name));
  if (names.length === 0) return [];
  return [`It ran without ${names.join(', ')}, which would lead to another checkout or leave tests out.`];
}
