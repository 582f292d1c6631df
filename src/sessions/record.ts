import * as z from 'zod/mini';
import { DIALOGS, ENDINGS, launchSchema, PINS, sessionIdSchema, TITLE_SOURCES } from '../agents/events.ts';
import { isDialog, MEANING, STATES, STATUSES } from './states.ts';

const SCHEMA_VERSION = 1;
const PLAIN_AGENT = 'shell';

/** Where a state came from. */
const SOURCES = ['ad', 'hook', 'status-file', 'pane', 'screen', 'process', 'file'] as const;
export type Source = (typeof SOURCES)[number];

const orNull = <T extends z.ZodMiniType>(schema: T) => z._default(z.nullable(schema), null as never);
const text = orNull(z.string());
const time = z.string().check(z.refine((value) => !Number.isNaN(Date.parse(value))));

const shape = {
  schema_version: z._default(z.literal(SCHEMA_VERSION), SCHEMA_VERSION),
  session_id: sessionIdSchema,
  name: text,
  agent: text,
  state: z.enum(STATES),
  status: z.optional(z.enum(STATUSES)),
  pinned_state: orNull(z.enum(PINS)),
  reason: text,
  since: z.optional(time),
  source: z._default(z.enum(SOURCES), 'file'),
  /** When the usage limit ends that its error is about. */
  resumes_at: text,
  /** The same, from when the agent ends until it is at its prompt again. */
  held_limit: text,
  unread: z._default(z.boolean(), false),
  /** The `since` of the last wait that the user was told of, or was looking at. */
  notified: text,
  quiet: z._default(z.boolean(), false),
  title: text,
  title_source: orNull(z.enum(TITLE_SOURCES)),
  directory: text,
  branch: text,
  task_id: text,
  conversation: text,
  model: text,
  permission_mode: text,
  pr_url: text,
  subagents: z._default(z.array(z.object({ id: z.string(), name: text })), []),
  dialogs: z._default(
    z.array(
      z.object({
        kind: z.enum(DIALOGS),
        call: z.string(),
        reason: z.string(),
        subagent: text,
        request: text,
      }),
    ),
    [],
  ),
  phase: z._default(z.enum(['starting', 'awaiting_prompt', 'in_turn', 'between_turns']), 'between_turns'),
  turn: text,
  /** How many have ended. */
  turns: z._default(z.int(), 0),
  turn_began_at: text,
  turn_ended_at: text,
  /** When somebody last asked it for work. */
  asked_at: text,
  /** The last turn that a hook announced as a prompt's. Empty where turns have no ids. */
  prompted_turn: text,
  /** When its work last stopped short, if nobody has asked for more since. It outlasts a dialog and a restart. */
  cut_short_at: text,
  /** When it stopped, where only a new request can undo that. While `ad` is stopping it, when that gives up. */
  stopped_at: text,
  /** When it last put a command in the background, if any still runs there. */
  background_at: text,
  /** Until when it had meant to wait for such a command. */
  awaited_until: text,
  outcome: orNull(z.enum(['finished', 'interrupted'])),
  ended: orNull(z.enum(ENDINGS)),
  /** It has closed its conversation, so it is no fault if its process goes. */
  may_exit: z._default(z.boolean(), false),
  /** It was at work when its process was prompted in another conversation. It ends with that work. */
  out_of_sight: z._default(z.boolean(), false),
  /** As the pane reported it. A pane that is taken from under its agent reports none. */
  exit_code: orNull(z.int()),
  pid: orNull(z.int()),
  launch_id: text,
  launch: orNull(launchSchema),
  conversed: z._default(z.boolean(), false),
  reported: z._default(z.boolean(), false),
  dismissed: z._default(z.boolean(), false),
  tmux_server: orNull(z.object({ socket: z.string(), pid: z.int(), start_time: orNull(z.int()) })),
  tmux_pane_id: text,
  target: text,
  /** It runs on another machine. The rest is as that has it, with its own ids and clock. */
  on_host: orNull(
    z.object({
      ...{ host: z.string(), session_id: z.string(), since: z.string(), updated_at: z.string() },
      ...{ unread: z.boolean(), dialog: z.nullable(z.string()), digest: z.string() },
    }),
  ),
  started_at: z.optional(time),
  updated_at: time,
};

/** What `agents/<session-id>.json` may hold. Fields that another writer adds are kept. */
export const sessionFileSchema = z.looseObject({ ...shape, cwd: z.optional(z.string()) });

type Stored = z.infer<z.ZodMiniObject<typeof shape>>;
export type Session = Required<Stored>;

/** Fills in what a third-party writer may leave out, in place, since one command may read thousands. */
export function completeSession(stored: Stored & { cwd?: string }): Session {
  return Object.assign(stored, {
    status: MEANING[stored.state].status,
    directory: stored.directory ?? stored.cwd ?? null,
    since: stored.since ?? stored.updated_at,
    started_at: stored.started_at ?? stored.updated_at,
    ended: stored.ended ?? (stored.state === 'done' && !stored.reported ? 'exit' : null),
  });
}

/** A session of which nothing is known yet but that it exists. */
export function blankSession(session_id: string, at: number): Session {
  const updated_at = new Date(at).toISOString();
  return completeSession(
    sessionFileSchema.parse({ session_id, state: 'idle_prompt', source: 'ad', updated_at }),
  );
}

export function isAlive(session: Session): boolean {
  return session.ended === null;
}

/** It is the conversation that its pane is taken to show. */
export function isInView(session: Session): boolean {
  return isAlive(session) && !session.out_of_sight;
}

/** It has ended with no sign of a fault, but no pane has told its exit code. */
export function wentUnheard({ ended, exit_code }: Session): boolean {
  return (ended === 'exit' || ended === 'hangup') && exit_code === null;
}

export const SERVER_GONE = 'its tmux server is gone';

/** Launched, and not yet at its prompt or at work on the one it was given. */
export function isStarting(session: Session): boolean {
  return isAlive(session) && session.state === 'running' && isBeforeFirstTurn(session);
}

export function isBeforeFirstTurn({ phase }: Session): boolean {
  return phase === 'starting' || phase === 'awaiting_prompt';
}

/** It has announced the end of its turn, and may yet be sent back to work. */
export function isFinishing({ state, phase, outcome }: Session): boolean {
  return state === 'running' && phase === 'in_turn' && outcome !== null;
}

/** Names the dialog that is open, so that an answer meant for it never reaches the next. */
export function dialogId({ state, dialogs, since, reason, on_host }: Session): string | null {
  if (!isDialog(state)) return null;
  if (on_host) return on_host.dialog;
  return dialogs[0] ? `${Date.parse(since)}-${dialogs[0].request ?? ''}` : `${state}: ${reason}`;
}

/** At work, or waiting at a dialog to go on with it. */
export function isBusy(session: Session): boolean {
  return isAlive(session) && (session.state === 'running' || isDialog(session.state));
}

/** An agent at its prompt is not idle while a conversation that it has left works on. */
export function workBehind(session: Session, sessions: Session[]): Session | undefined {
  if (session.state !== 'idle_prompt') return undefined;
  return sessions.find((each) => isAlive(each) && wasLeftFor(each, session));
}

/** Whether a conversation was left at work for this one. Sessions on a host have no process id. */
export function wasLeftFor({ out_of_sight, pid, task_id }: Session, front: Session): boolean {
  return out_of_sight && pid === front.pid && task_id === front.task_id;
}

/** An agent is at work on a prompt. A plain command has no turns, unless it reports them. */
export function isInTurn(session: Session): boolean {
  const isAgent = !session.quiet && session.agent !== PLAIN_AGENT && !isBeforeFirstTurn(session);
  return isBusy(session) && (isAgent || session.reported);
}

export const CUT_SHORT = 'its work was cut short';

/** Of a task's agents. A restart leaves one at its prompt, perhaps as a new session, and its work as it was. */
export function isCutShort(agents: Session[], acceptedAt = '', rewoundAt = ''): boolean {
  const requests = [acceptedAt, ...agents.map(({ asked_at }) => asked_at ?? '')];
  const cuts = [rewoundAt, ...agents.map(({ cut_short_at }) => cut_short_at ?? '')];
  return cuts.some((cut) => requests.every((time) => time < cut));
}

/** A command that runs in the background for longer than this is taken for a server. */
const BACKGROUND_MS = 15 * 60_000;

export function runsInBackground({ background_at }: Session, at: number): boolean {
  return at - Date.parse(background_at ?? '') < BACKGROUND_MS;
}
