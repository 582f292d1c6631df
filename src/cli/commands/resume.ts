import { restart, restore, resume } from '../../app/resume.ts';
import { offerWiring } from '../../app/wiring.ts';
import { Failure } from '../../errors.ts';
import { count } from '../../text/plain.ts';
import { showPane } from '../../tmux/focus.ts';
import { canAsk, carefully, commandContext, type SharedOptions } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { note, printResult, report } from '../output.ts';

export const restartCommand = define(
  'restart',
  "End a session's agent and start it again, with its conversation",
  'ad restart login',
  'ad restart login --fresh',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--fresh', 'start a new conversation')
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, options: SharedOptions & { fresh?: boolean }) => {
    const result = await carefully(restart, { ...options, ref }, options);
    printResult(options, result, ({ label, pane }) => `${label} restarted in pane ${pane}`);
    await offerWiring(commandContext(options), result);
  });

export const resumeCommand = define(
  'resume',
  'Reopen an ended session, with its conversation',
  'ad resume login',
  'ad resume 3f2a',
)
  .argument('[ref]', REF_OR_HERE)
  .option('-d, --detach', 'do not go to its pane')
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, options: SharedOptions & { detach?: boolean }) => {
    const result = await carefully(resume, { ref }, options);
    printResult(options, result, ({ label, pane }) => `${label} resumed in pane ${pane}`);
    await offerWiring(commandContext(options), result);
    if (!options.detach && canAsk()) await showPane(result.socket, result.pane);
  });

export const restoreCommand = define(
  'restore',
  'Bring back every task that was open when tmux went down',
  'ad restore',
)
  .option('--json', 'print the result as JSON')
  .action(async (options: SharedOptions) => {
    const result = await carefully(restore, {}, options);
    const { restored, failed, landing, queued } = result;
    printResult(options, result, () => restored.map(({ label, pane }) => `${label} is back in pane ${pane}`));
    if (landing.length > 0) note(`These go on landing: ${landing.join(', ')}`);
    if (queued > 0) note(`The queue goes on, with ${count(queued, 'task')}.`);
    if (restored.length + failed.length + landing.length + queued === 0) note('No task was lost.');
    for (const each of failed) process.exitCode = report(new Failure(`${each.label}: ${each.message}`, each));
    if (restored[0]) await offerWiring(commandContext(options), restored[0]);
  });
