import { join } from 'node:path';
import { Failure, hasCode } from '../errors.ts';
import { type Branches, headsRef } from '../git/branches.ts';
import type { Repository } from '../git/repository.ts';
import { askGit, entries } from '../git/run.ts';
import { readText } from '../host/files.ts';

/** Reads a file by its path from the top of a project; nothing if it is not there. */
export type ReadFile = (name: string) => Promise<string | undefined>;

export function filesIn(directory: string): ReadFile {
  return async (name) => readFile(join(directory, name));
}

export function filesAt(cwd: string, revision: string, where = ''): ReadFile {
  let listed: Promise<string | undefined> | undefined;
  return async (name) => {
    // Recipes ask for many files, of which a project has few.
    listed ??= askGit(cwd, ['ls-tree', '-z', '--name-only', '--full-tree', revision]);
    if (!entries((await listed) ?? '').includes(name.replace(/\/.*/, ''))) return undefined;
    const args = ['cat-file', '--batch=%(objecttype)', '--follow-symlinks'];
    const answer = await askGit(cwd, args, { input: `${revision}:${name}\n` });
    if (answer?.startsWith('tree\n')) throw folderInPlaceOf(name + where);
    return answer?.startsWith('blob\n') ? answer.slice('blob\n'.length) : undefined;
  };
}

/**
 * The files of a base, by default the default branch, with the user's uncommitted changes from the primary checkout.
 * Never a task's, where an agent could switch off its own gates, nor those of whatever branch that checkout shows.
 */
export function filesOfBase(
  { commonDir, root, bare, name: repository }: Repository,
  branches: Branches,
  base?: string,
): ReadFile {
  const branch = base ?? branches.defaultBranch;
  const committed = filesAt(
    commonDir,
    branch ? headsRef(branch) : 'HEAD',
    ` on ${base ?? 'the default branch'} of ${repository}`,
  );
  if (bare) return committed;
  const [onDisk, shown] = [filesIn(root), filesAt(commonDir, 'HEAD')];
  return async (name) => {
    const text = await onDisk(name);
    // A sparse checkout may lack the file. Hooks name no base, and have no time to ask.
    if (!branch || branch === branches.current) return text ?? (base && committed(name));
    const [ofBase, ofShown] = await Promise.all([committed(name), shown(name)]);
    // An edit to another version of the file would bring all of that version along.
    const isOwnEdit = !isSameText(text, ofShown) && (ofBase === undefined || isSameText(ofBase, ofShown));
    if (text !== undefined && isOwnEdit) return text;
    return ofBase ?? (base ? undefined : text);
  };
}

/** A checkout may have other line ends than its commit. */
export function isSameText(a: string | undefined, b: string | undefined): boolean {
  return a?.replaceAll('\r\n', '\n') === b?.replaceAll('\r\n', '\n');
}

export function readFile(path: string): string | undefined {
  try {
    return readText(path);
  } catch (error) {
    throw hasCode(error, 'EISDIR') ? folderInPlaceOf(path) : error;
  }
}

function folderInPlaceOf(file: string): Failure {
  return new Failure(`${file} is a folder, where a file is expected.`, {
    hint: 'Move it away, then try again.',
  });
}
