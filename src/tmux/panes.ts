import { Failure } from '../errors.ts';
import { type Socket, tryTmux } from './run.ts';

export interface Pane {
  id: string;
  window: string;
  /** `session:window.pane`, as people write it. */
  target: string;
  pid: number;
  dead: boolean;
  /** A client shows it, in a terminal that has the focus as far as tmux knows. */
  watched: boolean;
  /** The id of the task that its window belongs to. */
  task: string;
  /** When its window last had output, in seconds since the epoch. */
  activity: number;
  command: string;
  title: string;
}

export interface Server {
  socket: string;
  pid: number;
  startTime: number;
  panes: Map<string, Pane>;
  /** What tmux printed, from which all the rest is read. */
  listing: string;
}

// tmux keeps control characters out of titles and names, so these cannot be forged.
const FIELD = '\x1f';
const ROW = '\x1e';
const FORMAT = [
  '#{socket_path}',
  '#{pid}',
  '#{start_time}',
  '#{pane_id}',
  '#{window_id}',
  '#{session_name}:#{window_index}.#{pane_index}',
  '#{pane_pid}',
  '#{pane_dead}',

  '#{window_activity}',
  '#{@ad_task}',
  '#{pane_current_command}',
  '#{?#{==:#{pane_title},#{host}},,#{pane_title}}',
].join(FIELD);

export const LISTING = [
  ['list-panes', '-a', '-F', FORMAT + ROW],
  ['list-clients', '-F', '#{?#{m:*focused*,#{client_flags}},#{pane_id},}'],
];
const NO_SERVER = /no server running|No such file|Connection refused|server exited|no current target/;

/** A server with all its panes, or nothing if it is not running. Throws if that cannot be told. */
export async function loadServer(socket: Socket): Promise<Server | undefined> {
  const { code, stdout, stderr } = await tryTmux(socket, LISTING);
  if (code !== 0 && !NO_SERVER.test(stderr)) {
    throw new Failure(`tmux cannot be reached: ${stderr.trim() || 'it did not answer'}`);
  }
  const parts = stdout.split(`${ROW}\n`);
  const inView = parts.pop()?.split('\n') ?? [];
  const rows = parts.map((row) => row.split(FIELD));
  const [path, pid, startTime] = rows[0] ?? [];
  if (!path) return undefined;
  const panes = new Map(rows.map((row) => toPane(row, inView)).map((pane) => [pane.id, pane]));
  return { socket: path, pid: Number(pid), startTime: Number(startTime), panes, listing: stdout };
}

/** What a listing says of these panes, and of the clients. */
export function listingOf(panes: Set<string>, listing: string): string {
  const rows = listing.split(`${ROW}\n`);
  const clients = rows.pop();
  return [...rows.filter((row) => panes.has(row.split(FIELD, 4)[3] ?? '')), clients].join(ROW);
}

function toPane(row: string[], inView: string[]): Pane {
  const [id = '', window = '', target = '', pid, dead, activity, task = '', command = '', title = ''] =
    row.slice(3);
  return {
    id,
    window,
    target,
    pid: Number(pid),
    dead: dead === '1',
    watched: inView.includes(id),
    activity: Number(activity),
    task,
    command,
    title,
  };
}

/** What a pane shows, or nothing if it has gone. */
export async function capturePane(
  socket: Socket,
  pane: string,
  { colour = false, history = 0 } = {},
): Promise<string | undefined> {
  const flags = [...(colour ? ['-e'] : []), ...(history ? ['-J', '-S', `-${history}`] : [])];
  const { code, stdout } = await tryTmux(socket, [['capture-pane', '-p', ...flags, '-t', pane]]);
  return code === 0 ? stdout.trimEnd() : undefined;
}
