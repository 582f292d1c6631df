import { mkdirSync, readFileSync, renameSync, rmSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Report, reportSchema, sessionIdSchema } from '../../agents/events.ts';
import { adapterNamed } from '../../agents/registry.ts';
import { caller } from '../../host/caller.ts';
import { ifPresent, namesIn } from '../../host/files.ts';
import { statePath } from '../../store/paths.ts';
import { parseServer, type ServerAddress } from '../../tmux/here.ts';
import type { Observation } from '../transition.ts';

export const inboxFolder = (): string => statePath('inbox');

/** The sender's name on events that `ad` itself posts. Their payload is a report as it stands. */
const OURS = 'ad';
const PAYLOAD_LIMIT = 16 * 1024 * 1024;
const HEADER_ROOM = 16 * 1024;
const CLOCK_SLACK_MS = 100;
/** An event is handed over by renaming it from `.part` to `.event`, or by an empty file beside it. */
const MARK = /\.whole$/;

const statOf = (path: string): Stats | undefined => statSync(path, { throwIfNoEntry: false });

/** What only the hook's environment knows. */
export interface Origin {
  agent?: string;
  pid?: number;
  server?: ServerAddress;
  pane?: string;
  launch?: string;
  task?: string;
  worktree?: string;
  /** The id under which the hook waits for an answer. */
  request?: string;
}

export interface Delivery extends Observation {
  session: string;
  origin?: Origin;
  /** The whole event, if it opens a dialog beside which no hook waits. */
  asking?: string;
}

export interface EventFile {
  /** Its name may come round again, but not with the same time. */
  id: string;
  path: string;
  at: number;
  size: number;
}

/** What waits in the inbox, oldest first. File times are coarse, so ties go by the hook's process id. */
export function listInbox(): EventFile[] {
  const files = namesIn(inboxFolder())
    .filter((name) => name.endsWith('.event') || MARK.test(name))
    .flatMap((name) => {
      const path = `${inboxFolder()}/${name.replace(MARK, '.part')}`;
      // A mark that has lost its event is listed too, so that it is discarded.
      const { mtimeMs: at, size = 0 } = statOf(path) ?? statOf(`${inboxFolder()}/${name}`) ?? {};
      return at ? { id: `${name} ${at}`, path, pid: Number.parseInt(name, 10), at, size } : [];
    })
    .sort((a, b) => a.at - b.at || a.pid - b.pid || (a.path < b.path ? -1 : 1));
  // Those dated in the future were written before the clock was set back, and so before the others.
  const now = Date.now();
  const ahead = files.filter(({ at }) => at > now + CLOCK_SLACK_MS);
  const rest = files.slice(0, files.length - ahead.length);
  return [...ahead.map((file) => ({ ...file, at: rest[0]?.at ?? now })), ...rest];
}

/** Nothing for an event that is gone or that means nothing to us; throws for one that is malformed. */
export function readEventFile({ path, at, size }: EventFile): Delivery | undefined {
  if (size > PAYLOAD_LIMIT + HEADER_ROOM) throw new Error('its payload is over 16 MiB');
  const text = ifPresent(() => readFileSync(path, 'utf8'));
  if (text === undefined) return undefined;
  const split = text.indexOf('\n\n');
  const origin = parseHeader(text.slice(0, split));
  const report = readPayload(origin.agent, text.slice(split + 2));
  if (!report) return undefined;
  if (!sessionIdSchema.safeParse(report.session).success)
    throw new Error('its session id is not a plain name');
  if (report.event.type === 'asked') report.event.request ??= origin.request;
  const asking = report.event.type === 'asked' && origin.agent !== OURS && !origin.request ? text : undefined;
  return { ...report, origin, asking, at: Math.floor(at), source: origin.agent === OURS ? 'ad' : 'hook' };
}

function readPayload(agent: string | undefined, text: string): Report | undefined {
  let payload: unknown;
  try {
    payload = JSON.parse(text);
  } catch {
    // The parser's own message would quote the conversation.
    throw new Error('its payload is not JSON');
  }
  if (agent === OURS) return reportSchema.safeParse(payload).data;
  const report = adapterNamed(agent ?? '')?.observe?.hook?.(payload);
  return report && { ...report, facts: { ...report.facts, agent } };
}

function parseHeader(header: string): Origin {
  const field = (name: string) => new RegExp(`^${name}=(.+)$`, 'm').exec(header)?.[1];
  const server = parseServer(field('tmux'));
  return {
    agent: field('agent'),
    pid: Number(field('pid')) || undefined,
    server,
    pane: server && field('pane'),
    launch: field('launch'),
    task: field('task'),
    worktree: field('worktree'),
    request: field('request'),
  };
}

export function discardEventFile({ path }: EventFile): void {
  rmSync(path, { force: true });
  if (path.endsWith('.part')) rmSync(path.replace(/part$/, 'whole'), { force: true });
}

let posted = 0;

/** Only the watcher writes sessions. Everyone else leaves it a report. */
export function post(report: Report, { fromOwnPane = false } = {}): void {
  const { TMUX, TMUX_PANE, AD_TASK = '', AD_WORKTREE = '' } = caller().env;
  const origin = fromOwnPane
    ? `tmux=${TMUX}\npane=${TMUX_PANE}\ntask=${AD_TASK}\nworktree=${AD_WORKTREE}\n`
    : '';
  mkdirSync(inboxFolder(), { recursive: true, mode: 0o700 });
  const name = join(inboxFolder(), `${process.pid}-${Date.now()}-${String(posted++).padStart(6, '0')}`);
  writeFileSync(`${name}.part`, `agent=${OURS}\n${origin}\n${JSON.stringify(report)}`, { mode: 0o600 });
  renameSync(`${name}.part`, `${name}.event`);
}
