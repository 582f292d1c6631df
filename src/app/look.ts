import { placeOf } from '../board/focus.ts';
import type { Row } from '../board/rows.ts';
import { type Request, requestOf } from '../sessions/control/request.ts';
import { lastReply } from '../sessions/peek/describe.ts';
import { isBusy } from '../sessions/record.ts';
import { isRemote } from '../tasks/record.ts';
import { withoutColours } from '../text/columns.ts';
import { plain } from '../text/plain.ts';
import { capturePane } from '../tmux/panes.ts';

/** What a row's pane shows, what its agent asks, and what it has answered. */
export interface Look {
  screen?: string;
  request?: Request;
  reply?: string;
}

export async function look(row: Row, colour: boolean): Promise<Look> {
  const { task, session, wait, state } = row;
  if (isRemote(task) && !wait) return (await import('./hosts/show.ts')).previewOf(task, colour);
  const place = await placeOf(row);
  const screen = place && (await capturePane(place.socket, place.pane, { colour }));
  return {
    screen,
    request: session && requestOf(session, plain(withoutColours(screen ?? ''))),
    reply: session && !isBusy(session) && state !== 'error' ? lastReply(session) : undefined,
  };
}
