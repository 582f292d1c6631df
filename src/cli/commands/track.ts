import { Argument } from 'commander';
import { claim, report, run } from '../../app/track.ts';
import { offerWiring } from '../../app/wiring.ts';
import { rowAsJson } from '../../board/json.ts';
import { loadBoard } from '../../board/load.ts';
import { resolveRow } from '../../board/resolve.ts';
import { STATES, type State } from '../../sessions/states.ts';
import { showPane } from '../../tmux/focus.ts';
import { commandContext, type SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { print, printJson, printResult, warn } from '../output.ts';

export const runCommand = define(
  'run',
  'Run any command as a session in a new window',
  'ad run -- claude',
  'ad run -d --name build -- make all',
)
  .usage('[options] [--] <command...>')
  .argument('<command...>', 'the program and its arguments')
  .passThroughOptions()
  .option('--name <name>', "what to call it; left out, the program's name")
  .option('-d, --detach', 'do not go to its window')
  .option('--json', "print the session's row as JSON, instead of its id")
  .action(async (words: string[], options: SharedOptions & { name?: string; detach?: boolean }) => {
    const context = commandContext(options);
    const started = await run(context, { ...options, words });
    if (options.json) printJson(rowAsJson(resolveRow(await loadBoard(warn), started.session_id)));
    else print(started.session_id);
    await offerWiring(context, started);
    if (!options.detach) await showPane(started.socket, started.pane);
  });

export const claimCommand = define(
  'claim',
  "Adopt a worktree as a task, with this pane's session",
  'ad claim ../login',
)
  .argument('[path]', 'a linked worktree', '.')
  .option('--json', 'print the result as JSON')
  .action(async (path: string, options: SharedOptions) => {
    const task = await claim(commandContext(options), { path });
    printResult(options, task, ({ name, branch, directory }) => `${name} is on ${branch} in ${directory}`);
  });

export const reportCommand = define(
  'report',
  'Report the state of this pane, from any program',
  'ad report question --reason "Deploy to production?"',
  'ad report clear',
)
  .addArgument(
    new Argument('<state>', 'what to show; "clear" withdraws the report').choices([...STATES, 'clear']),
  )
  .option('--reason <text>', 'what it waits for, or what went wrong')
  .option('--json', 'print the result as JSON')
  .action(async (state: State | 'clear', options: SharedOptions & { reason?: string }) =>
    printResult(options, await report(commandContext(options), { ...options, state }), () => []),
  );
