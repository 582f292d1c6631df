import type { FileChange } from '../../git/status.ts';

/** Where a line of work has made changes. */
export interface ChangedPaths {
  paths: Set<string>;
  /** Every folder above a changed path. */
  folders: Set<string>;
  /** Folders that lost a file while another was added, and so may have been renamed. */
  vacated: Set<string>;
  /** Folders that gained a file. */
  grown: Set<string>;
}

function foldersAbove(changes: FileChange[]): Set<string> {
  return new Set(
    changes.flatMap(({ path }) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  );
}

export function changedPathsOf(changes: FileChange[]): ChangedPaths {
  const added = changes.filter(({ kind }) => kind === 'added');
  return {
    paths: new Set(changes.map(({ path }) => path)),
    folders: foldersAbove(changes),
    vacated: foldersAbove(added.length > 0 ? changes.filter(({ kind }) => kind === 'deleted') : []),
    grown: foldersAbove(added),
  };
}

function meet(a: Set<string>, b: Set<string>): boolean {
  return a.size > b.size ? meet(b, a) : [...a].some((path) => b.has(path));
}

/** False only where a merge cannot conflict, so that it need not be tried. */
export function overlap(a: ChangedPaths, b: ChangedPaths): boolean {
  const intrudes = (one: ChangedPaths, other: ChangedPaths) =>
    meet(one.paths, other.folders) || meet(one.grown, other.vacated);
  return meet(a.paths, b.paths) || intrudes(a, b) || intrudes(b, a);
}
