import { chooseNext } from '../../board/focus.ts';
import { loadBoard } from '../../board/load.ts';
import { define } from '../define.ts';
import { jump } from '../jump.ts';
import { warn } from '../output.ts';

export const command = define('next', 'Go to whatever most needs you; repeat to cycle', 'ad next').action(
  () => jump(async () => chooseNext((await loadBoard(warn)).rows)),
);
