import { Failure } from '../errors.ts';
import { markSeen } from '../sessions/inbox/seen.ts';
import { loadServers, paneOf, socketsOf } from '../sessions/panes.ts';
import { panesOfTask, reopenTask } from '../tasks/window.ts';
import { showPane, viewedPane } from '../tmux/focus.ts';
import { currentServer } from '../tmux/here.ts';
import { readOption, writeOption } from '../tmux/options.ts';
import { loadServer } from '../tmux/panes.ts';
import { needingUser, type Row } from './rows.ts';

interface PaneAddress {
  socket: string;
  pane: string;
}

/** Where a row is on the screen: its session's pane, else any pane of its task's window. */
export async function placeOf({ session, task }: Row): Promise<PaneAddress | undefined> {
  if (session?.tmux_pane_id && !session.tmux_server) {
    // A record that another program wrote names no server.
    const server = await loadServer(undefined);
    if (server?.panes.has(session.tmux_pane_id)) return { socket: server.socket, pane: session.tmux_pane_id };
  }
  const servers = await loadServers([
    ...socketsOf(session ? [session] : []),
    ...(task?.tmux_socket ? [task.tmux_socket] : []),
  ]);
  const own = session && paneOf(session, servers);
  if (own && session.tmux_server) return { socket: session.tmux_server.socket, pane: own.id };
  const server = servers.get(task?.tmux_socket ?? '');
  const [pane] = task && server ? await panesOfTask(task, server) : [];
  return pane && task?.tmux_socket ? { socket: task.tmux_socket, pane: pane.id } : undefined;
}

/** Takes the user to a row's pane. A task whose window is gone gets a new one, with a shell. */
export async function focus(row: Row): Promise<PaneAddress> {
  const place = (await placeOf(row)) ?? (row.task && (await reopenTask(row.task)));
  if (row.session) markSeen(row.session);
  if (!place)
    throw new Failure(`${row.label} has no pane to go to.`, {
      hint: `If it is gone, take it off the board: ad stop ${row.key}`,
    });
  await showPane(place.socket, place.pane);
  return place;
}

const ROUND = '@ad_next_round';
const ROUND_LENGTH = 200;

/**
 * The most urgent row that this round of `ad next` has not been to.
 * The round is kept in tmux, and starts again once the user has gone elsewhere.
 */
export async function chooseNext(rows: Row[]): Promise<Row | undefined> {
  const waiting = needingUser(rows).filter((row) => row.session?.tmux_pane_id || row.task?.host);
  const here = currentServer();
  if (!here) return waiting[0];
  const viewed = await viewedPane();
  // A task on a host may have no pane here yet, so it goes by its id.
  const viewedTask =
    waiting.some(({ task }) => task?.host) && (await loadServer(undefined))?.panes.get(viewed ?? '')?.task;
  const stopOf = ({ task, session, since }: Row) =>
    `${task?.host ? task.id : session?.tmux_pane_id}@${Date.parse(since)}`;
  const isViewed = ({ task, session }: Row) =>
    task?.host
      ? task.id === viewedTask
      : session?.tmux_pane_id === viewed && (session?.tmux_server ?? here).socket === here.socket;

  const stored = (await readOption(undefined, ROUND)).split(' ');
  const round = [viewed, viewedTask].some((each) => stored.at(-1)?.startsWith(`${each}@`)) ? stored : [];
  const elsewhere = waiting.filter((row) => !isViewed(row));
  const fresh = elsewhere.find((row) => !round.includes(stopOf(row)));
  const next = fresh ?? elsewhere[0] ?? waiting[0];
  if (next)
    await writeOption(
      undefined,
      ROUND,
      [...(fresh ? round : []), stopOf(next)].slice(-ROUND_LENGTH).join(' '),
    );
  return next;
}
