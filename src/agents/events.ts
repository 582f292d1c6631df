import * as z from 'zod/mini';

export const DIALOGS = ['permission', 'plan', 'question'] as const;
export const PINS = ['pr', 'merged'] as const;
/** How a session ended: by itself, on request, with its pane, by a fault, or for a newer conversation. */
export const ENDINGS = ['exit', 'stop', 'hangup', 'crash', 'replaced'] as const;

const text = z.optional(z.string());
/** The agent's own id for the turn, and the subagent that the event is about, where there are such. */
const scope = { turn: text, subagent: text };

function event<const Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape });
}

/** What can happen to a session, in the same terms for every agent. Lazy, since most commands parse none. */
const eventSchema = z.lazy(() =>
  z.discriminatedUnion('type', [
    event('launched', { withPrompt: z.boolean(), plain: z.optional(z.boolean()) }),
    // What was launched as a plain command has turned out to be an agent.
    event('detected', {}),
    event('opened', {}),
    // An `unasked` turn has no request behind it: the agent woke itself, or only tidies its conversation.
    event('prompted', {
      ...scope,
      skill: text,
      unasked: z.optional(z.boolean()),
      /** The agent is being told that the user has stopped some of its work. */
      stopped: z.optional(z.boolean()),
    }),
    // `call` is a short description, the same at the start of a tool call, in its dialog and at its end.
    event('tool_started', { ...scope, call: z.string() }),
    event('tool_finished', {
      ...scope,
      call: z.string(),
      /** Its command runs on in the background, and the agent had meant to wait for that this much longer. */
      background: z.optional(z.object({ awaitedMs: z.number() })),
    }),
    event('asked', { ...scope, dialog: z.enum(DIALOGS), call: z.string(), reason: text, request: text }),
    // For an agent that says when a dialog was answered.
    event('answered', scope),
    event('subagent_started', { subagent: z.string(), name: text }),
    event('subagent_stopped', { subagent: z.string() }),
    // `background` names the work that goes on after the turn.
    event('turn_ended', {
      ...scope,
      outcome: z.enum(['finished', 'interrupted']),
      background: z.optional(z.array(z.string())),
      /** A hook of the user's could yet send the agent back to work. */
      unconfirmed: z.optional(z.boolean()),
    }),
    // `ad` is about to interrupt it, and has done so.
    event('stopping', {}),
    event('stopped', { failed: z.optional(z.boolean()) }),
    event('failed', { ...scope, reason: z.string() }),
    // If `unconfirmed`, the agent may live on.
    event('ended', { how: z.enum(ENDINGS), reason: text, unconfirmed: z.optional(z.boolean()) }),
    event('exited', { code: z.number() }),
    event('sighted', {
      state: z.enum(['running', 'idle_prompt', 'error', ...DIALOGS]),
      reason: text,
      /** Whether the last turn was cut short, where the evidence would show it. */
      interrupted: z.optional(z.boolean()),
      /** It says outright that no turn is under way, as a status file does, and does not merely lack a sign of work. */
      certain: z.optional(z.boolean()),
      /** The dialog is the agent's own, and has taken the place of any that a hook told of. */
      replaces: z.optional(z.boolean()),
      /** Whether a command still runs whose end will wake the agent, where the evidence would show it. */
      background: z.optional(z.boolean()),
      /** When the evidence itself last changed, if it says. */
      changedAt: z.optional(z.number()),
    }),
    event('pinned', { pin: z.nullable(z.enum(PINS)), url: text }),
    event('reported', {
      state: z.nullable(z.enum(['running', 'idle_prompt', 'error', 'done', ...DIALOGS])),
      reason: text,
      interrupted: z.optional(z.boolean()),
    }),
    event('claimed', { task: z.string(), directory: z.string(), branch: z.string() }),
    event('seen', {}),
    // Its pane was closed while the tmux server lived on.
    event('dismissed', {}),
    // Changes nothing but the facts that come with it.
    event('noted', {}),
  ]),
);

export type SessionEvent = z.infer<typeof eventSchema>;
export type EventOf<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>;

/** What an agent's status file, title or screen says its state is. */
export type Evidence = Omit<EventOf<'sighted'>, 'type'>;

/** From worst to best. */
export const TITLE_SOURCES = ['command', 'terminal', 'prompt', 'agent'] as const;

/** How a session was started, so that it can be started again. */
export const launchSchema = z.object({
  program: z.string(),
  lead: z.array(z.string()),
  args: z.array(z.string()),
  /** Only the variables that say where the agent keeps its history. */
  env: z.record(z.string(), z.string()),
  model: text,
  effort: text,
  /** The conversation that it began as a copy of. The agent saves the copy only with the first message. */
  fork: text,
  /** Its table in the settings, for an agent of the user's own. */
  definition: z.optional(z.record(z.string(), z.unknown())),
  /** Its first output may yet show it to be an agent. */
  undetected: z.optional(z.boolean()),
});

const factsSchema = z.lazy(() =>
  z.partial(
    z.object({
      name: z.string(),
      agent: z.string(),
      directory: z.string(),
      branch: z.string(),
      conversation: z.string(),
      model: z.string(),
      permission_mode: z.string(),
      title: z.object({ text: z.string(), source: z.enum(TITLE_SOURCES) }),
      /** Its prompt is not a request for attention. */
      quiet: z.boolean(),
      /** It starts with a conversation. */
      conversed: z.boolean(),
      launch: launchSchema,
    }),
  ),
);

export type Facts = z.infer<typeof factsSchema>;

/** A session's id is its file's name. */
export const sessionIdSchema = z.string().check(z.regex(/^\w[\w.:@-]{0,127}$/));

export const reportSchema = z.object({
  session: sessionIdSchema,
  event: eventSchema,
  facts: z.optional(factsSchema),
});

/** An event, the session it happened to, and what was learned along with it. */
export type Report = z.infer<typeof reportSchema>;
