import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../host/files.ts';
import { judgeMainCommit } from '../rules/main-commit.ts';
import { isKnown, pathFrom, replaceUnknown } from '../shell/call.ts';
import { storedMessage } from '../stored-message.ts';
import type { Verdict } from '../verdict.ts';
import type { JudgedCall } from './facts.ts';
import type { GitCall } from './git-call.ts';

export function makesCommit(git: GitCall): boolean {
  if (git.verb === 'commit') return !git.has('dry-run', 'short', 'long', 'porcelain', 'null');
  const picks = ['cherry-pick', 'revert', 'am'].includes(git.verb);
  return picks && !git.has('no-commit', 'abort', 'quit', 'skip', 'show-current-patch');
}

export async function judgeCommitBranch({ git, place }: JudgedCall): Promise<Verdict | undefined> {
  if (!git || !place || !makesCommit(git)) return undefined;
  // The commit that concludes a merge is for the test gate, in git's own hook.
  if (existsSync(join(place.checkout.gitDir, 'MERGE_HEAD'))) return undefined;
  return judgeMainCommit(place.project, place.branch);
}

/** A message that cannot be known beforehand is left to git's hook, as are mere warnings. */
export async function judgeCommitMessage(step: JudgedCall): Promise<Verdict | undefined> {
  const { git, place } = step;
  if (git?.verb !== 'commit' || !place || !makesCommit(git) || git.has('fixup', 'squash', 'edit'))
    return undefined;
  const cleanup = { mode: git.values('cleanup').at(-1) ?? 'default', edited: false, comment: '#' };
  const message = storedMessage(typedMessage(git, step) ?? '', cleanup);
  const [header] = message.split('\n');
  if (!header || !isKnown(header)) return undefined;
  const { judgeMessage } = await import('../rules/commit-lint.ts');
  // The project's linter is left to git's hook too, since an agent's hook must not wait for it.
  const where = { checkout: place.checkout.directory ?? place.directory, mayRun: false };
  const verdict = await judgeMessage(place.project, replaceUnknown(message, 'x'), where);
  return verdict?.decision === 'deny' ? verdict : undefined;
}

function typedMessage(git: GitCall, { call, isFirst }: JudgedCall): string | undefined {
  const file = git.values('file').at(-1);
  if (file === undefined) return git.values('message').join('\n\n');
  if (file === '-' || file === '/dev/stdin') return call.stdin;
  const path = pathFrom(git.directory, file);
  if (!path || path.startsWith('/dev/')) return undefined;
  const isOnDisk = isFirst && existsSync(path) && statSync(path).isFile();
  return call.written.get(path) ?? (isOnDisk ? readText(path) : undefined);
}
