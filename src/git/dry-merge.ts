import { Failure } from '../errors.ts';
import { tryGit } from './run.ts';
import type { Scratch } from './snapshot.ts';

export interface DryMerge {
  tree: string;
  conflicts: string[];
}

export type CommitPair = [ours: string, theirs: string];

/** Each merge writes a few objects, which a scratch store keeps only for a moment. */
const UNCOMPRESSED = ['-c', 'core.looseCompression=0'];

/** What merging each pair of commits would give. It is written to the scratch store, if there is one. */
export async function dryMerges(cwd: string, pairs: CommitPair[], scratch?: Scratch): Promise<DryMerge[]> {
  if (pairs.length === 0) return [];
  const { code, stdout, stderr } = await tryGit(
    cwd,
    [
      ...(scratch ? UNCOMPRESSED : []),
      'merge-tree',
      '--write-tree',
      '--stdin',
      '--name-only',
      '--no-messages',
    ],
    { env: scratch?.env, input: pairs.map((pair) => `${pair.join(' ')}\n`).join('') },
  );
  const answers = stdout.split('\0\0').slice(0, -1);
  if (code !== 0 || answers.length !== pairs.length)
    throw new Failure(`git merge-tree failed: ${stderr.trim()}`, { code: 'git_failed', fault: 'machine' });
  return answers.map((answer, index) => {
    const [isClean, tree = '', ...paths] = answer.split('\0');
    // git moves a file out of a folder's way by adding the commit to its name.
    const suffix = new RegExp(`~(${pairs[index]?.join('|')})$`);
    const conflicts = [...new Set(paths.map((path) => path.replace(suffix, '')))];
    // A folder that was renamed to several places is a conflict of no one file.
    return { tree, conflicts: isClean === '0' && conflicts.length === 0 ? ['.'] : conflicts };
  });
}

export async function dryMerge(
  cwd: string,
  ours: string,
  theirs: string,
  scratch?: Scratch,
): Promise<DryMerge> {
  return (await dryMerges(cwd, [[ours, theirs]], scratch))[0] as DryMerge;
}

/** The tree that merging two commits would give; nothing if they conflict. */
export async function mergedTree(cwd: string, ours: string, theirs: string): Promise<string | undefined> {
  const result = await dryMerge(cwd, ours, theirs).catch((error) => {
    if (!(error instanceof Failure)) throw error;
  });
  return result?.conflicts.length === 0 ? result.tree : undefined;
}
