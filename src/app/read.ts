import * as z from 'zod/mini';
import { loadExpenses } from '../board/cost.ts';
import { placeOf } from '../board/focus.ts';
import { loadBoard } from '../board/load.ts';
import { Failure } from '../errors.ts';
import { currentDirectory } from '../host/caller.ts';
import { GROUPINGS, totalOf, totalsBy } from '../sessions/cost/totals.ts';
import { diagramsIn } from '../sessions/diagrams/collect.ts';
import { surveyEvidence } from '../sessions/evidence/gather.ts';
import { loadHistory } from '../sessions/history.ts';
import { isWatcherRunning } from '../sessions/inbox/lease.ts';
import { recentConversation } from '../sessions/peek/describe.ts';
import { otherSessionsIn, peekAt, peekOrExplain } from '../sessions/peek/snapshot.ts';
import { requireTranscript } from '../sessions/transcripts/open.ts';
import { count, plain } from '../text/plain.ts';
import { shellWord } from '../text/shell.ts';
import { capturePane } from '../tmux/panes.ts';
import { query, refSchema } from './context.ts';
import { anywhere } from './hosts/anywhere.ts';
import { findRow, findSession, namesOf } from './refs.ts';

const HISTORY_LIMIT = 1_000_000;

const input = z.object({ ref: refSchema });
const anyRecord = z.record(z.string(), z.json());
const diagram = z.looseObject({ number: z.int(), kind: z.string(), title: z.string(), source: z.string() });
const drawings = z.object({ session_id: z.string(), label: z.string(), found: z.array(diagram) });

/** What a session is doing, from its transcript. */
export const peek = anywhere(
  { name: 'peek', result: anyRecord },
  query(input, async (context, { ref }) => {
    const { session, label } = await findSession(context, ref);
    return peekAt(session, label);
  }),
);

/** The same for the other sessions that work in the caller's directory. */
export const peekAround = query(z.object({}), async ({ progress }) => {
  const { sessions, rows } = await loadBoard(progress.warn);
  return (await otherSessionsIn(currentDirectory(), sessions)).map((session) =>
    peekOrExplain(session, rows.find((row) => row.session === session)?.label ?? session.session_id),
  );
});

export const conversation = anywhere(
  { name: 'conversation', result: z.string() },
  query(input, async (context, { ref }) => {
    const { session } = await findSession(context, ref);
    return recentConversation(requireTranscript(session)) || 'Nothing was said yet.';
  }),
);

/** The diagrams of a conversation, or the one with that number. */
export const diagrams = anywhere(
  { name: 'diagrams', result: drawings },
  query(z.extend(input, { number: z.optional(z.number()) }), async (context, { ref, number }) => {
    const { session, label } = await findSession(context, ref);
    const all = diagramsIn(requireTranscript(session));
    const found = all.filter((each) => each.number === (number ?? each.number));
    if (found.length > 0 || number === undefined) return { session_id: session.session_id, label, found };
    throw new Failure(`There is no diagram ${number}: the conversation has ${count(all.length, 'diagram')}.`);
  }),
);

/** `since` is a time in milliseconds. */
export const cost = query(
  z.object({ by: z.enum(GROUPINGS), since: z._default(z.number(), Number.NEGATIVE_INFINITY) }),
  async ({ progress: { warn } }, { by, since }) => {
    const all = loadExpenses(await loadBoard(warn), warn);
    const expenses = all.filter(({ charge }) => charge.at >= since);
    return {
      rows: totalsBy(by, expenses),
      total: totalOf(expenses),
      hasEarlier: expenses.length < all.length,
    };
  },
);

/** The last lines of a session's pane. */
export const tail = anywhere(
  { name: 'tail', result: z.looseObject({ lines: z.array(z.string()) }) },
  query(z.extend(input, { lines: z.number() }), async (context, { ref, lines }) => {
    const row = await findRow(context, ref);
    const place = await placeOf(row);
    const screen =
      place && (await capturePane(place.socket, place.pane, { history: Math.min(lines, HISTORY_LIMIT) }));
    if (screen === undefined)
      throw new Failure(`${row.label} has no pane.`, {
        hint: `Reopen it with: ad resume ${shellWord(row.label)}`,
      });
    const last = plain(screen).split('\n').slice(-lines);
    return { ...namesOf(row), lines: last.map((line) => line.trimEnd()) };
  }),
);

/** Why a session has its state. `shown` differs from that where a state is pinned. */
export const explain = anywhere(
  { name: 'explain', result: anyRecord },
  query(input, async (context, { ref }) => {
    const { session, label, state: shown } = await findSession(context, ref);
    const { session_id, state, reason, source, since } = session;
    const [watcher, events, evidence] = [
      isWatcherRunning(),
      loadHistory(session_id),
      await surveyEvidence(session),
    ];
    return { label, shown, session_id, state, reason, source, since, watcher, events, evidence };
  }),
);
