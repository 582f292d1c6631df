import { readFileSync } from 'node:fs';
import { loadProject, type Project } from '../../config/load.ts';
import { currentBranch } from '../../git/branches.ts';
import { readConfig } from '../../git/config.ts';
import { findCheckout } from '../../git/repository.ts';
import type { Warn } from '../../store/read.ts';
import { judgeMainCommit } from '../rules/main-commit.ts';
import { gatesApply } from '../scope.ts';
import { storedMessage } from '../stored-message.ts';
import { enforce, type Verdict } from '../verdict.ts';

/** Runs the gates for one of git's hooks, and throws if one refuses. */
export async function judgeGitHook(hook: string, args: string[], warn: Warn): Promise<void> {
  const cwd = process.cwd();
  const checkout = await findCheckout(cwd);
  if (!checkout || !gatesApply(checkout)) return;
  const project = await loadProject(checkout.repository, warn);
  if (hook === 'pre-commit') enforce(await judgeMainCommit(project, await currentBranch(cwd)), warn);
  if (hook === 'commit-msg') enforce(await judgeMessageFile(project, args[0] ?? ''), warn);
}

async function judgeMessageFile(project: Project, file: string): Promise<Verdict | undefined> {
  const [settings, { judgeMessage }] = await Promise.all([
    readConfig(process.cwd(), '^(core\\.comment(char|string)|commit\\.cleanup)$'),
    import('../rules/commit-lint.ts'),
  ]);
  const cleanup = {
    mode: new Map(settings).get('commit.cleanup') ?? 'default',
    comment: settings.findLast(([name]) => name.startsWith('core.'))?.[1] ?? '#',
    // This is how git tells a hook that it opened no editor.
    edited: process.env.GIT_EDITOR !== ':',
  };
  return judgeMessage(project, storedMessage(readFileSync(file, 'utf8'), cleanup));
}
