import { focus } from '../board/focus.ts';
import type { Row } from '../board/rows.ts';
import { Failure } from '../errors.ts';
import { flash } from '../tmux/focus.ts';
import { note } from './output.ts';

/** Goes to a row. A key binding has no terminal that outlasts it, so there the status line gets any message. */
export async function jump(choose: () => Row | undefined | Promise<Row | undefined>): Promise<void> {
  const byKey = Boolean(process.env.AD_CLIENT);
  try {
    const row = await choose();
    if (row) await focus(row);
    else await (byKey ? flash : note)('Nothing is waiting for you.');
  } catch (error) {
    if (!byKey || !(error instanceof Failure)) throw error;
    await flash(error.message);
  }
}
