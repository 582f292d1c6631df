import { type Row, testsOf } from '../board/rows.ts';
import { conflictWithBase, standingOf } from '../board/standing.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import type { Request } from '../sessions/control/request.ts';
import { dialogId, isAlive, isBusy, type Session } from '../sessions/record.ts';
import { isSetupFailure } from '../sessions/setup-failure.ts';
import { LANDED } from '../tasks/record.ts';
import type { Scene } from './layout.ts';
import { markedRows, type PickerState, selectedRow } from './state.ts';

/** Why a key would not work on a row, as the end of a sentence that starts with its name. */
type Objection = (row: Row, request: Request | undefined) => string | false | undefined;

interface Definition {
  label: string;
  /** Left out, it needs no row. */
  objections?: Objection[];
  /** It is for the marked rows, if there are any. */
  takesSeveral?: boolean;
}

const IN_PANE = 'Enter goes to its pane.';
const hasAgent = ({ session }: Row): boolean =>
  Boolean(session && isAlive(session) && !isSetupFailure(session));

const noTask: Objection = ({ task }) => !task && 'is no task.';
const queued: Objection = ({ wait }) => wait && 'is queued. R starts it now.';
const ended: Objection = (row) =>
  queued(row, undefined) || (!(row.session && isAlive(row.session)) && 'has no live session. R resumes it.');
const busy: Objection = ({ session }) => session && isBusy(session) && 'is at work. i interrupts it.';
const occupied: Objection = ({ activity }) =>
  activity && !activity.outcome && `is ${activity.doing}. c cancels that.`;
const noDialog: Objection = ({ session }) => !(session && dialogId(session)) && 'has no dialog open.';
const partlyShown: Objection = (_, request) =>
  request?.isWhole === false && `asks more than can be shown here. ${IN_PANE}`;
const cannot =
  (answer: Request['answers'][number]): Objection =>
  (_, request) =>
    request &&
    !request.answers.includes(answer) &&
    `has a dialog that this key cannot answer. ${request.options.length > 0 && request.kind !== 'question' ? 'Choose an option by its number.' : IN_PANE}`;
const untouched: Objection = ({ mergeStatus, session }) => {
  if (session && isBusy(session)) return false;
  if (mergeStatus?.not_ready_because === LANDED) return 'has landed.';
  return mergeStatus?.ahead === 0 && !mergeStatus.dirty && 'has changed nothing yet.';
};
const onAnyTasks = (...more: Objection[]) => ({
  objections: [noTask, occupied, ...more],
  takesSeveral: true,
});
const onTasks = (...more: Objection[]) => onAnyTasks(queued, ...more);

export const ACTIONS = {
  a: {
    label: 'approve',
    objections: [
      ended,
      occupied,
      noDialog,
      ({ session }) => session?.state === 'question' && 'has asked a question. r answers it.',
      partlyShown,
      cannot('approve'),
    ],
  },
  x: { label: 'reject', objections: [ended, noDialog, cannot('reject')] },
  r: {
    label: 'reply',
    takesSeveral: true,
    objections: [
      ended,
      (row, request) => cannot(row.session?.state === 'question' ? 'answer' : 'reject')(row, request),
    ],
  },
  i: {
    label: 'interrupt',
    takesSeveral: true,
    objections: [({ session }) => !(session && isBusy(session)) && 'is not at work.'],
  },
  s: { label: 'stop', takesSeveral: true, objections: [ended] },
  R: {
    label: 'resume',
    takesSeveral: true,
    objections: [occupied, (row) => hasAgent(row) && 'has not ended.'],
  },
  n: { label: 'new task' },
  v: { label: 'review', objections: [noTask, queued] },
  w: { label: 'rewind a turn', objections: [noTask, queued, occupied, busy] },
  W: { label: 'undo a rewind', objections: [noTask, queued, occupied, busy] },
  t: { label: 'test', ...onTasks() },
  b: {
    label: 'hand back',
    ...onTasks(
      ({ session }) =>
        (!session || (adapterOf(session)?.plain && !isSetupFailure(session))) && 'has no agent.',
      busy,
      (row) =>
        !conflictWithBase(row) &&
        testsOf(row) !== 'failed' &&
        (row.landing?.step !== 'stopped' || row.landing.isOutdated) &&
        'has no conflict or failure to hand back.',
    ),
  },
  '=': { label: 'compare rivals', objections: [({ rivals }) => !rivals?.length && 'has no rivals.'] },
  S: { label: 'sync', ...onTasks() },
  m: {
    label: 'merge',
    ...onAnyTasks(
      untouched,
      ({ landing }) => landing && !landing.needsUser && 'is landing already. c cancels that.',
    ),
  },
  p: { label: 'pull request', ...onTasks(untouched) },
  c: {
    label: 'cancel',
    takesSeveral: true,
    objections: [
      ({ landing, activity }) =>
        !landing && (!activity || activity.outcome) && 'has nothing under way to cancel.',
    ],
  },
  ',': { label: 'rename', objections: [noTask, occupied] },
  P: { label: 'park', ...onTasks(({ isParked }) => isParked && 'is parked already.') },
  d: { label: 'remove', ...onAnyTasks() },
  D: { label: 'remove by force', ...onAnyTasks() },
  u: { label: 'undo a removal' },
} satisfies Record<string, Definition>;

export type ActionKey = keyof typeof ACTIONS;

/** What a key asks for. It is bound to these rows and this dialog, whatever is selected by the time that it is done. */
export interface Action {
  key: ActionKey | 'option';
  rows: Row[];
  isMarked?: boolean;
  /** Why other marked rows are left out. */
  leftOut: string[];
  request?: Request;
  /** Counts from 1. */
  option?: number;
}

/** What names a row's agent to a use case. A failed set-up only speaks for its task, whose agent is meant. */
export function agentRef({ session, key }: Row): string {
  return session && !isSetupFailure(session) ? session.session_id : key;
}

/** The action of a key, why it has none here, or nothing for a key that is no action. */
export function actionFor(
  key: string,
  state: PickerState,
  request: Request | undefined,
): Action | string | undefined {
  const selected = selectedRow(state);
  if (/^[1-9]$/.test(key)) return selected && optionOf(selected, request, Number(key));
  if (!Object.hasOwn(ACTIONS, key)) return undefined;
  const { objections, takesSeveral }: Definition = ACTIONS[key as ActionKey];
  const action = { key: key as ActionKey, leftOut: [] };
  if (!objections) return { ...action, rows: selected ? [selected] : [] };
  const marked = takesSeveral ? markedRows(state) : [];
  const own = marked.length > 0 ? undefined : request;
  const judged = (marked.length > 0 ? marked : selected ? [selected] : []).map((row) => ({
    row,
    // Text for several must answer no question that the user has not seen.
    objection: objectionTo(row, own, key === 'r' && marked.length > 0 ? [...objections, asking] : objections),
  }));
  const leftOut = judged.flatMap(({ objection }) => objection ?? []);
  const rows = judged.flatMap(({ row, objection }) => (objection ? [] : row));
  return rows.length > 0
    ? { ...action, rows, leftOut, request: own, isMarked: marked.length > 0 }
    : leftOut[0];
}

const asking: Objection = ({ session }) => isAsking(session) && 'has a dialog open.';

function objectionTo(row: Row, request: Request | undefined, objections: Objection[]): string | undefined {
  const found = objections.map((objection) => objection(row, request)).find(Boolean);
  return found ? `${row.label} ${found}` : undefined;
}

/** A question that lists no options may yet be answered with a number. */
function optionCount({ kind, questions, options }: Request): number {
  return questions[0]?.options.length ?? (options.length || (kind === 'question' ? 9 : 0));
}

function optionOf(row: Row, request: Request | undefined, option: number): Action | string {
  const unlisted: Objection = () =>
    request && option > optionCount(request) && `has no option ${option} to choose from here.`;
  const objection = objectionTo(row, request, [
    ended,
    occupied,
    noDialog,
    request?.kind === 'question' ? cannot('answer') : partlyShown,
    unlisted,
  ]);
  return objection ?? { key: 'option', rows: [row], leftOut: [], request, option };
}

/** The keys that are likeliest to be wanted next, by a row's word. */
const NEXT: Record<string, string> = {
  running: 'r i v m',
  error: 'r v w R',
  untouched: 'r R d',
  landed: 'd r v S',
  unreviewed: 'v t m r w',
  reviewed: 't m p r',
  ready: 'm v p r',
  failing: 'b v t r w',
  conflict: 'b S v r',
  stuck: 'b m R c v d',
  parked: 'R v d',
  queued: 'R m d',
  limited: 'r v P',
  pr: 'p v r',
  merged: 'd',
};

/** For the footer: only what will work. */
export function suggestedKeys({ state, page: { request }, seen }: Scene): string[] {
  const works = (key: string) => typeof actionFor(key, state, request) === 'object';
  const offered = (keys: string) =>
    keys
      .split(' ')
      .filter(works)
      .map((key) => `${key} ${ACTIONS[key as ActionKey].label}`);
  const row = selectedRow(state);
  if (markedRows(state).length > 0) return [...offered('m t b P d'), 'Esc unmark'];
  if (!row) return offered('n u');
  if (!isAsking(row.session)) {
    const comparing = row.rivals?.length ? (state.tab === 'Rivals' ? 'm v' : '=') : '';
    const keys = new Set(`${comparing} ${NEXT[standingOf(row).word] ?? 'c r R v m'} n`.trim().split(' '));
    return offered([...keys].join(' ')).map((hint) =>
      row.wait ? hint.replace('resume', 'start now') : hint,
    );
  }
  if (!request) return [];
  const replies = request.kind === 'question' ? 'r x' : 'x';
  const listed = request.questions[0]?.options.length ?? request.options.length;
  const numbers = works('1') && listed > 0 ? [`1-${Math.min(9, listed)} choose`] : [];
  if (seen.wholeAt !== undefined) return [...offered('a'), ...numbers, ...offered(replies)];
  const reading = works('a') ? ['a read on'] : numbers.length > 0 ? ['1 read on'] : [];
  return [...reading, ...offered(replies)];
}

export function isAsking(session: Session | undefined): boolean {
  return Boolean(session && isAlive(session) && dialogId(session));
}
