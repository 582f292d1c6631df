import * as z from 'zod/mini';
import { loadBoard } from '../board/load.ts';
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
import { follow, followAll, hasSettled, OUTCOME_NAMES, outcomeOf } from '../sessions/control/follow.ts';
import { stopSessions } from '../sessions/control/stop.ts';
import { isAlive, isBusy, type Session } from '../sessions/record.ts';
import { isSetupFailure } from '../sessions/setup-failure.ts';
import { STATES } from '../sessions/states.ts';
import { catchUp, withoutCheckpoint } from '../tasks/checkpoints/take.ts';
import { oneLine } from '../text/plain.ts';
import { shellWord } from '../text/shell.ts';
import { isCurrentPane } from '../tmux/here.ts';
import { type Context, flagSchema, refSchema, useCase } from './context.ts';
import { about, findSession, named, namesOf, requireRow, withMeantSession } from './refs.ts';
import { sessionsOf, tell } from './tell.ts';

const dialog = z.optional(z.string());
const timeout = z._default(z.number(), Number.POSITIVE_INFINITY);
const current = {
  ...named,
  session_id: z.nullable(z.string()),
  state: z.enum(STATES),
  reason: z.nullable(z.string()),
};
const waited = z.object({ ...current, outcome: z.enum(OUTCOME_NAMES) });
const answered = z.object({ ...current, answered: z.string() });

function describe(row: Row, session: Session | undefined): z.infer<typeof waited> {
  const { session_id = null, state = 'done', reason = null } = session ?? {};
  return { ...namesOf(row), session_id, state, reason, outcome: outcomeOf(session) };
}

/** Submits text once, or answers an open question with it. With `wait` it returns when the turn does. */
export const send = useCase(
  {
    input: z.object({
      ref: refSchema,
      text: z.optional(z.string()),
      skill: z.optional(z.string()),
      dialog,
      wait: flagSchema,
      timeout,
    }),
    result: z.extend(waited, { outcome: z.nullable(waited.shape.outcome) }),
  },
  async (context, { ref, skill, ...options }) => {
    const row = await findSession(context, ref);
    const text = options.text ?? (skill ? '' : await context.prompts?.text('What should it be told?')) ?? '';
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
);

/** Whoever has waited for a turn may go straight on to change its files. */
async function checkpointed({ progress }: Context, { task }: Row): Promise<void> {
  if (task) await catchUp(task, await sessionsOf(task)).catch(withoutCheckpoint(progress.warn));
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

export const approve = useCase(
  { input: z.object({ ref: refSchema, dialog }), result: answered },
  async (context, input) => {
    const row = await findSession(context, input.ref);
    return {
      ...describe(row, await about(row, approveDialog(row.session, input.dialog))),
      answered: askedBy(row.session),
    };
  },
);

export const reject = useCase(
  { input: z.object({ ref: refSchema, reason: z.optional(z.string()), dialog }), result: answered },
  async (context, input) => {
    const row = await findSession(context, input.ref);
    const after = await about(
      row,
      rejectDialog(row.session, input.reason?.trim() || undefined, input.dialog),
    );
    return { ...describe(row, after), answered: askedBy(row.session) };
  },
);

/** Takes one of the options that a dialog shows, whatever that allows. `option` counts from 1. */
export const choose = useCase(
  {
    input: z.object({ ref: refSchema, dialog: z.string(), option: z.int(), label: z.string() }),
    result: answered,
  },
  async (context, { ref, dialog: shown, ...option }) => {
    const row = await findSession(context, ref);
    const after = await about(row, chooseInDialog(row.session, option.option, option.label, shown));
    return { ...describe(row, after), answered: askedBy(row.session) };
  },
);

/** Waits until each has stopped working, or with `any` the first, or until the time is up. */
export const wait = useCase(
  { input: z.object({ refs: z.array(z.string()), timeout, any: flagSchema }), result: z.array(waited) },
  async (context, { refs, timeout: seconds, any }) => {
    const deadline = performance.now() + seconds * 1000;
    const board = await loadBoard(context.progress.warn, { inspect: true });
    const shown = any && refs.length === 0 ? requireWorking(board.rows) : [];
    if (shown.length === 0)
      for (const ref of refs.length > 0 ? refs : [undefined])
        shown.push(await requireRow(context, board, ref));
    // A set-up that has failed is no agent, and yet is what the wait comes to.
    const rows = shown.map((row) =>
      row.session && isSetupFailure(row.session) ? row : withMeantSession(row, board),
    );
    if (any) return waitForFirst(context, rows, seconds * 1000);
    const results: z.infer<typeof waited>[] = [];
    for (const row of rows) {
      const { session } = row;
      const settled = !session || (hasSettled(session) && results.length === 0);
      results.push(
        describe(row, settled ? session : await follow(session, hasSettled, deadline - performance.now())),
      );
      await checkpointed(context, row);
    }
    return results;
  },
);

function requireWorking(rows: Row[]): Row[] {
  const working = rows.filter(
    ({ session }) =>
      session && !hasSettled(session) && !isCurrentPane(session.tmux_server, session.tmux_pane_id),
  );
  if (working.length > 0) return working;
  throw new Failure('No session is at work.', { code: 'not_found', hint: 'See what there is with: ad ls' });
}

/** Of several that have stopped, it is the one that did so first. If the time runs out, it is all of them. */
async function waitForFirst(
  context: Context,
  rows: Row[],
  timeoutMs: number,
): Promise<z.infer<typeof waited>[]> {
  const unstarted = rows.find(({ session }) => !session);
  if (unstarted) return [describe(unstarted, undefined)];
  const sessions = await followAll(
    rows.flatMap(({ session }) => session ?? []),
    (now) => now.some(hasSettled),
    timeoutMs,
  );
  const [first] = sessions.filter(hasSettled).sort((a, b) => a.since.localeCompare(b.since));
  const row = first && rows[sessions.indexOf(first)];
  if (!row) return rows.map((each, at) => ({ ...describe(each, sessions[at]), outcome: 'timed out' }));
  await checkpointed(context, row);
  return [describe(row, first)];
}

/** Ends a session's agent and keeps its task, or with `turn` only interrupts it. */
export const stop = useCase(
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
    return { ...namesOf(row), stopped };
  },
);
