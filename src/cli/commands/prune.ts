import { loadBoard } from '../../board/load.ts';
import { Failure } from '../../errors.ts';
import { pruneSessions } from '../../sessions/prune.ts';
import { pruneTask } from '../../tasks/removal/prune.ts';
import { count } from '../../text/plain.ts';
import { define } from '../define.ts';
import { note, print, printJson, warn } from '../output.ts';

interface Named {
  name: string;
  repo: string;
}

export const command = define(
  'prune',
  'Remove landed tasks, and records of long-dead sessions',
  'ad prune --dry-run',
  'ad prune',
)
  .option('--dry-run', 'say what would go, and remove nothing')
  .option('--json', 'print what was removed and what was skipped as JSON')
  .action(async ({ dryRun = false, json }: { dryRun?: boolean; json?: boolean }) => {
    const board = await loadBoard(warn);
    const verb = dryRun ? 'Would remove' : 'Removed';
    const removed: Named[] = [];
    const skipped: (Named & { reason: string })[] = [];
    for (const { task, label } of board.rows) {
      if (!task) continue;
      const named = { name: task.name, repo: task.repository.name };
      try {
        if (!(await pruneTask(task, { dryRun, note }))) continue;
        removed.push(named);
        if (!json) print(`${verb} ${label}, which has landed on ${task.base}.`);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        const reason = [error.message, ...error.details].join(' ');
        skipped.push({ ...named, reason });
        note(`Skipped ${label}. ${reason}`);
      }
    }
    const sessions = pruneSessions(board.sessions, new Set(board.tasks.map(({ id }) => id)), { dryRun });
    if (json) printJson({ dry_run: dryRun, removed, skipped, sessions });
    else if (sessions.length > 0) print(`${verb} the records of ${count(sessions.length, 'ended session')}.`);
    else if (removed.length === 0) note('Nothing to prune.');
    if (removed.length > 0 && !dryRun) note('To bring a task back: ad undo <name>');
  });
