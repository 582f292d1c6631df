import * as z from 'zod/mini';
import { sessionIdSchema } from '../agents/events.ts';
import { Failure } from '../errors.ts';
import { accountSchema } from '../sessions/cost/accounts.ts';
import { sessionFileSchema } from '../sessions/record.ts';
import { STATES } from '../sessions/states.ts';
import { parseJson } from '../text/json.ts';
import { plain } from '../text/plain.ts';
import { commitId, standingSchema } from './standing.ts';

// All that a host may say. Whatever is not listed here is dropped, so none of it can name a path, a process or a pane.

/** How often a host says something, so that its silence means that it is gone. */
export const HEARTBEAT_MS = 2000;

const upTo = <T extends z.ZodMiniType>(most: number, item: T) => z.array(item).check(z.maxLength(most));
const text = z.pipe(
  z.string(),
  z.transform((given) => plain(given.slice(0, 10_000))),
);
const time = z.iso.datetime();

/** One line of the answer to a call. An empty one is a heartbeat. */
export const answerSchema = z.partial(
  z.object({
    ...{ note: text, warn: text, output: z.string() },
    failure: z.object({
      ...{ message: text, code: text, fault: z.enum(['task', 'machine', 'user']), isMisuse: z.boolean() },
      ...{ details: upTo(500, text), hint: z.optional(text) },
    }),
    /** `as_of` is when the sessions of the call's task last changed. */
    done: z.object({ result: z.optional(z.unknown()), as_of: z.optional(time) }),
  }),
);
export type Answer = z.input<typeof answerSchema>;

const [maybeText, maybeTime] = [z.nullable(text), z.nullable(time)];
const sessionSchema = z.object({
  ...z.pick(sessionFileSchema, {
    ...{
      state: true,
      unread: true,
      quiet: true,
      title_source: true,
      phase: true,
      turns: true,
      outcome: true,
    },
    ...{ ended: true, exit_code: true, conversed: true, reported: true, dismissed: true, out_of_sight: true },
  } as const).shape,
  session_id: sessionIdSchema.check(z.maxLength(90)),
  ...{
    task_id: text,
    name: maybeText,
    agent: maybeText,
    reason: maybeText,
    title: maybeText,
    model: maybeText,
  },
  ...{
    since: time,
    started_at: time,
    updated_at: time,
    resumes_at: maybeTime,
    asked_at: z._default(maybeTime, null),
    cut_short_at: maybeTime,
    background_at: z._default(maybeTime, null),
  },
  /** What its own machine calls the dialog that is open. */
  dialog: maybeText,
});
export type RemoteSession = z.infer<typeof sessionSchema>;

const event = <T extends string, S extends z.core.$ZodShape>(type: T, shape: S) =>
  z.object({ type: z.literal(type), seq: z.int(), time, task_id: text, ...shape });
export const eventSchema = z.discriminatedUnion('type', [
  event('state', { state: z.enum(STATES), reason: maybeText, session_id: text }),
  event('turn', { turn: z.int(), outcome: text, session_id: text }),
  event('tested', { passed: z.boolean(), tree: commitId }),
  event('rewound', { turn: z.int(), commit: commitId }),
  event('parked', {}),
  event('continued', {}),
]);

/** What has changed on a host. The first on a connection has all but `tasks`, which takes git. */
export const newsSchema = z.object({
  /** By its own clock. */
  now: z.number().check(z.minimum(0), z.maximum(1e14)),
  sessions: z.optional(upTo(5000, sessionSchema)),
  /** Of all its tasks. These come at once, while `tasks` waits for git. */
  ids: z.optional(upTo(5000, text)),
  tasks: z.optional(upTo(5000, z.extend(standingSchema, { id: text }))),
  events: z.optional(upTo(100_000, eventSchema)),
  accounts: z.optional(upTo(5000, accountSchema)),
});
export type News = z.infer<typeof newsSchema>;

export function readAs<T>(schema: z.ZodMiniType<T>, host: string, said: unknown): T {
  const { data, error } = schema.safeParse(said);
  if (!error) return data;
  throw new Failure(`${host} has said something that ad does not understand.`, {
    code: 'host_unreachable',
    fault: 'machine',
    details: [`"${plain(error.issues[0]?.path.join('.') ?? '').slice(0, 100)}" is missing or wrong.`],
  });
}

export const readLine = <T>(schema: z.ZodMiniType<T>, host: string, line: string): T =>
  readAs(schema, host, parseJson(line));
