import { flag } from '../../agents/adapter.ts';
import { list } from '../../app/list.ts';
import { conflictLines, stopLines } from '../../board/badges.ts';
import { rowAsJson, rowWithMergeStatusAsJson } from '../../board/json.ts';
import { type Row, sectionsOf } from '../../board/rows.ts';
import { plainSegment } from '../../board/segment.ts';
import { headerLine, layoutFor, rowLine } from '../../board/table.ts';
import { loadUserSettings } from '../../config/load.ts';
import { coloursFor } from '../../text/colours.ts';
import { oneLine } from '../../text/plain.ts';
import { shellLine } from '../../text/shell.ts';
import { carefully, commandContext, type SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { note, print, printJson, printResult, warn } from '../output.ts';

const PIPE_COLUMNS = 400;

export const lsCommand = define(
  'ls',
  'List tasks and sessions, most urgent first',
  'ad ls',
  'ad ls --git',
  'ad ls --json',
)
  .option('--all', 'also list ended sessions that have no task')
  .option('--git', 'add commits ahead and behind, uncommitted work, readiness and conflicts')
  .option('--json', 'print the rows as JSON')
  .action(async (options: { all?: boolean; git?: boolean; json?: boolean }) => {
    const rows = await (options.git
      ? carefully(list, options, options)
      : list(commandContext(options), options));
    if (options.json) printJson(rows.map(options.git ? rowWithMergeStatusAsJson : rowAsJson));
    else if (rows.length === 0) note('No tasks yet. Start one with: ad new');
    else print(tableOf(rows));
  });

function waysOn({ landing, label, task }: Row): string[] {
  if (landing?.step !== 'stopped') return [];
  const { strategy, keep, push, message } = task?.auto?.options ?? {};
  const flags = [
    ...flag('--strategy', strategy),
    ...flag('-m', message && oneLine(message)),
    ...(keep ? ['--keep'] : []),
    ...(push === undefined ? [] : [push ? '--push' : '--no-push']),
  ];
  return [
    `To try again: ${shellLine(['ad', task?.auto?.via ?? 'merge', label, '--auto', ...flags])}`,
    `To withdraw: ${shellLine(['ad', 'merge', '--no-auto', label])}`,
  ];
}

function tableOf(rows: Row[]): string {
  const colours = coloursFor(process.stdout);
  const layout = layoutFor(rows, (process.stdout.columns || PIPE_COLUMNS) - 1);
  const now = Date.now();
  return sectionsOf(rows)
    .flatMap((section) => [
      headerLine(section, colours),
      ...section.rows.flatMap((row) => [
        ` ${rowLine(row, layout, colours, now)}`,
        ...[...conflictLines(row, colours), ...stopLines(row), ...waysOn(row).map(colours.dim)].map(
          (line) => `      ${line}`,
        ),
      ]),
    ])
    .join('\n');
}

export const statusCommand = define('status', "Print the status line's segment as plain text", 'ad status')
  .option('--json', 'print the result as JSON')
  .action(async (options: SharedOptions) => {
    const text = plainSegment(await list(commandContext(options), {}), loadUserSettings(warn), Date.now());
    printResult(options, { text }, () => text || []);
  });
