import { loadBoard } from '../../board/load.ts';
import { plainSegment } from '../../board/segment.ts';
import { loadUserSettings } from '../../config/load.ts';
import type { SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { printResult, warn } from '../output.ts';

export const command = define('status', "Print the status line's segment as plain text", 'ad status')
  .option('--json', 'print the result as JSON')
  .action(async (options: SharedOptions) => {
    const text = plainSegment((await loadBoard(warn)).rows, loadUserSettings(warn), Date.now());
    printResult(options, { text }, () => text || []);
  });
