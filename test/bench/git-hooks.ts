import { join } from 'node:path';
import { inNodeStarts, timeOf } from './measure.ts';

/** Times a hook as git runs it in a task's worktree. */
function hookInTask(hook, message = '') {
  return async (box) => {
    const { directory } = JSON.parse(await box.ad('new', 'login', '-d', '-a', 'shell', '--json'));
    const file = box.write(join(box.root, 'message'), message);
    const args = ['hook', 'run', hook, '--', ...(message ? [file] : [])];
    return inNodeStarts(box, () => timeOf(box, 'git', args, { cwd: directory }));
  };
}

export const GIT_HOOK_BENCHMARKS = [
  ['git hook: pre-commit', 3, hookInTask('pre-commit')],
  ['git hook: commit-msg', 3, hookInTask('commit-msg', 'feat: add login\n')],
  ['git hook: commit-msg, from an editor', 3, hookInTask('commit-msg', 'feat: add login\n\n# A comment\n')],
];
