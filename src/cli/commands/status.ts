import { loadBoard } from '../../board/load.ts';
import { plainSegment } from '../../board/segment.ts';
import { loadUserSettings } from '../../config/load.ts';
import { define } from '../define.ts';
import { print, warn } from '../output.ts';

export const command = define('status', "Print the status line's segment as plain text", 'ad status').action(
  async () => {
    const segment = plainSegment((await loadBoard(warn)).rows, loadUserSettings(warn), Date.now());
    if (segment) print(segment);
  },
);
