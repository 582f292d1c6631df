import { findTask } from '../../app/refs.ts';
import { showChanges } from '../../tasks/diff.ts';
import { commandContext } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';

export const command = define(
  'diff',
  "Show a task's changes against its base, uncommitted ones too",
  'ad diff login',
  'ad diff login --stat',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--stat', 'show only how much each file changed')
  .action(async (ref: string | undefined, { stat }: { stat?: boolean }) => {
    const task = await findTask(commandContext(), ref);
    if ((await showChanges(task, stat ? ['--stat'] : [])) !== 0) process.exitCode = 1;
  });
