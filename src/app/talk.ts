import * as z from 'zod/mini';
import type { Row } from '../board/rows.ts';
import { Failure, Misuse } from '../errors.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import {
  approveDialog,
  chooseInDialog,
  interrupt,
  paneHandleFor,
  rejectDialog,
} from '../sessions/control/control.ts';
import { follow, hasSettled, OUTCOME_NAMES, outcomeOf } from '../sessions/control/follow.ts';
import { stopSessions } from '../sessions/control/stop.ts';
import { isAlive, isBusy, type Session } from '../sessions/record.ts';
import { STATES } from '../sessions/states.ts';
import { catchUp, withoutCheckpoint } from '../tasks/checkpoints/take.ts';
import { oneLine } from '../text/plain.ts';
import { shellWord } from '../text/shell.ts';
import { type Context, flagSchema, refSchema, useCase } from './context.ts';
import { anywhere } from './hosts/anywhere.ts';
import { about, findSession, named, namesOf } from './refs.ts';
import { sessionsOf, tell } from './tell.ts';

const dialog = z.optional(z.string());
export const timeout = z._default(z.number(), Number.POSITIVE_INFINITY);
const current = {
  ...named,
  session_id: z.nullable(z.string()),
  state: z.enum(STATES),
  reason: z.nullable(z.string()),
};
export const waited = z.object({ ...current, outcome: z.enum(OUTCOME_NAMES) });
const answered = z.object({ ...current, answered: z.string() });

export function describe(row: Row, session: Session | undefined): z.infer<typeof waited> {
  if (row.wait) {
    const { reason, needsUser } = row.wait;
    return {
      ...namesOf(row),
      session_id: null,
      state: row.state,
      reason,
      outcome: needsUser ? 'error' : 'timed out',
    };
  }
  const { session_id = null, state = 'done', reason = null } = session ?? {};
  return { ...namesOf(row), session_id, state, reason, outcome: outcomeOf(session) };
}

/** Submits text once, or answers an open question with it. With `wait` it returns when the turn does. */
export const send = anywhere(
  { name: 'send', needsBase: true },
  useCase(
    {
      input: z.object({
        ref: refSchema,
        text: z.optional(z.string()),
        skill: z.optional(z.string()),
        dialog: z.nullish(z.string()),
        wait: flagSchema,
        timeout,
      }),
      result: z.extend(waited, { outcome: z.nullable(waited.shape.outcome) }),
    },
    async (context, { ref, skill, ...options }) => {
      const row = await findSession(context, ref);
      const text =
        options.text ?? (skill ? '' : await context.prompts?.text('What should it be told?')) ?? '';
      if (!text.trim() && !skill)
        throw new Misuse('There is no text to send.', { hint: `Try: ad send ${shellWord(row.label)} "…"` });
      const message = skill ? invocation(row.session, skill, text) : text;
      const sent = await about(row, tell(context, row, message, options.dialog));
      if (text.startsWith('/') && (await showsMenu(sent)))
        context.progress.warn(
          `That has opened a menu, and nothing more can be sent until it is closed: ad open ${shellWord(row.label)}`,
        );
      if (!options.wait) return { ...describe(row, sent), outcome: null };
      const settled = await follow(sent, hasSettled, options.timeout * 1000);
      await checkpointed(context, row);
      return describe(row, settled);
    },
  ),
);

/** Whoever has waited for a turn may go straight on to change its files. */
export async function checkpointed({ progress }: Context, { task, wait }: Row): Promise<void> {
  if (task && !task.host && !wait)
    await catchUp(task, await sessionsOf(task)).catch(withoutCheckpoint(progress.warn));
}

async function showsMenu(session: Session): Promise<boolean> {
  const readDraft = adapterOf(session)?.observe?.draft;
  if (!readDraft || !isAlive(session) || session.state === 'running' || session.dialogs.length > 0)
    return false;
  const screen = await paneHandleFor(session)
    .screen({ colour: true })
    .catch(() => undefined);
  return screen !== undefined && readDraft(screen) === undefined;
}

function invocation(session: Session, skill: string, text: string): string {
  const prompt = adapterOf(session)?.invokeSkill?.(skill, text);
  if (prompt) return prompt;
  throw new Failure(`${session.agent} has no skill "${skill}".`, { hint: 'Send the text without --skill.' });
}

const askedBy = ({ reason, state }: Session): string => oneLine(reason ?? state);

export const approve = anywhere(
  'approve',
  useCase({ input: z.object({ ref: refSchema, dialog }), result: answered }, async (context, input) => {
    const row = await findSession(context, input.ref);
    return {
      ...describe(row, await about(row, approveDialog(row.session, input.dialog))),
      answered: askedBy(row.session),
    };
  }),
);

export const reject = anywhere(
  'reject',
  useCase(
    { input: z.object({ ref: refSchema, reason: z.optional(z.string()), dialog }), result: answered },
    async (context, input) => {
      const row = await findSession(context, input.ref);
      const after = await about(
        row,
        rejectDialog(row.session, input.reason?.trim() || undefined, input.dialog),
      );
      return { ...describe(row, after), answered: askedBy(row.session) };
    },
  ),
);

/** Takes one of the options that a dialog shows, whatever that allows. `option` counts from 1. */
export const choose = anywhere(
  'choose',
  useCase(
    {
      input: z.object({ ref: refSchema, dialog: z.string(), option: z.int(), label: z.string() }),
      result: answered,
    },
    async (context, { ref, dialog: shown, ...option }) => {
      const row = await findSession(context, ref);
      const after = await about(row, chooseInDialog(row.session, option.option, option.label, shown));
      return { ...describe(row, after), answered: askedBy(row.session) };
    },
  ),
);

/** Ends a session's agent and keeps its task, or with `turn` only interrupts it. */
export const stop = anywhere(
  'stop',
  useCase(
    {
      input: z.object({ ref: refSchema, turn: flagSchema }),
      result: z.object({ ...named, stopped: z.boolean() }),
    },
    async (context, { ref, turn }) => {
      const row = await findSession(context, ref);
      const { session, label } = row;
      const { note } = context.progress;
      const stopped = turn ? isBusy(session) : isAlive(session);
      if (!isAlive(session)) note(`${label} has ended already.`);
      else if (!stopped) note(`${label} is not at work, so there was nothing to interrupt.`);
      else if (turn) await about(row, interrupt(session));
      else {
        await stopSessions([session], note);
        if (!session.pid && !session.launch_id)
          note(`${label} is off the board. ad does not know its process, which may still be running.`);
      }
      if (turn && isAlive(session) && session.background_at)
        note(
          `What ${label} runs in the background goes on. Without --turn, the agent ends, and that with it.`,
        );
      return { ...namesOf(row), stopped };
    },
  ),
);
