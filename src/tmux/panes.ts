import { Failure } from '../errors.ts';
import type { Result } from '../host/run.ts';
import { asField, FIELD } from './escape.ts';
import { type Socket, tryTmux } from './run.ts';
import { tryPromptly } from './silence.ts';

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

const FORMAT = [
  asField('socket_path'),
  '#{pid}',
  '#{start_time}',
  '#{pane_id}',
  '#{window_id}',
  `${asField('session_name')}:#{window_index}.#{pane_index}`,
  '#{pane_pid}',
  '#{pane_dead}',
  '#{window_activity}',
  asField('@ad_task'),
  asField('pane_current_command'),
  `#{?#{==:#{pane_title},#{host}},,${asField('pane_title')}}`,
];

/** A row of fields for each pane, then a line for each client with the pane that it shows. */
export const LISTING = [
  ['list-panes', '-a', '-F', FORMAT.join(FIELD)],
  ['list-clients', '-F', '#{?#{m:*focused*,#{client_flags}},#{pane_id},}'],
];
const NO_SERVER = /no server running|No such file|Connection refused|server exited|no current target/;

/** A server with all its panes, or nothing if it is not running. Throws if that cannot be told. */
export async function loadServer(socket: Socket): Promise<Server | undefined> {
  return toServer(await tryTmux(socket, LISTING), socket);
}

/** The same, but it does not wait long for a server that is frozen. */
export async function loadServerPromptly(socket: string): Promise<Server | undefined> {
  return toServer(await tryPromptly(socket, LISTING), socket);
}

function toServer({ code, stdout, stderr }: Result, socket: Socket): Server | undefined {
  const name = socket ? `The tmux server at ${socket}` : 'tmux';
  if (code !== 0 && !NO_SERVER.test(stderr))
    throw new Failure(`${name} cannot be reached: ${stderr.trim() || 'it did not answer'}`);
  if (code !== 0 || !stdout.trim()) return undefined;
  const lines = stdout.split('\n');
  const rows = lines.map((line) => line.split(FIELD)).filter((row) => row.length > 1);
  const [path, pid, startTime] = rows[0] ?? [];
  // To call it gone would end every session on it.
  if (!path || rows.some((row) => row.length !== FORMAT.length))
    throw new Failure(`${name} lists its panes in a way that ad cannot read.`);
  const inView = lines.filter((line) => !line.includes(FIELD));
  const panes = new Map(rows.map((row) => toPane(row, inView)).map((pane) => [pane.id, pane]));
  return { socket: path, pid: Number(pid), startTime: Number(startTime), panes, listing: stdout };
}

/** What a listing says of these panes, and of the clients. Backslashes are left out, since tmux 3.4 adds some. */
export function listingOf(panes: Set<string>, listing: string): string {
  const matters = (line: string) => !line.includes(FIELD) || panes.has(line.split(FIELD, 4)[3] ?? '');
  return listing.split('\n').filter(matters).join('\n').replaceAll('\\', '');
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
