import { isDialog } from '../sessions/states.ts';
import { LANDED } from '../tasks/record.ts';
import { type Row, testsOf } from './rows.ts';
import { LOOKS, type Style, wordFor } from './styles.ts';

export interface Standing {
  word: string;
  icon: string;
  colour: Style['colour'] | 'dim';
}

/** Each has an icon of its own, so that it needs no colour. */
const AT_REST = {
  parked: { icon: '-', colour: 'dim' },
  queued: { icon: '+', colour: 'dim' },
  offline: { icon: '~', colour: 'dim' },
  limited: { icon: '…', colour: 'yellow' },
  stuck: { icon: '!', colour: 'red' },
  landing: LOOKS.RUNNING,
  testing: LOOKS.RUNNING,
  conflict: { icon: '≠', colour: 'red' },
  failing: { icon: '✗', colour: 'red' },
  untouched: { icon: '·', colour: 'dim' },
  landed: { icon: '=', colour: 'dim' },
  ready: { icon: '✓', colour: 'green' },
  unreviewed: { icon: '●', colour: 'cyan' },
  reviewed: { icon: '○', colour: 'green' },
} satisfies Record<string, Omit<Standing, 'word'>>;

/** The word that says what to do next: the agent's state while that matters, and after it how the work stands. */
export function standingOf(row: Row): Standing {
  const { activity, group, state, dormant } = row;
  if (activity && !activity.outcome) return { word: activity.doing, ...LOOKS.RUNNING };
  const word = wordAtRest(row);
  if (word) return { word, ...AT_REST[word] };
  return { word: wordFor(state), icon: LOOKS[group].icon, colour: dormant ? 'dim' : LOOKS[group].colour };
}

export function conflictWithBase({ task, mergeStatus }: Row): string[] | undefined {
  return mergeStatus?.conflicts.find((conflict) => conflict.with === task?.base)?.files;
}

function wordAtRest(row: Row): keyof typeof AT_REST | undefined {
  const { task, state, landing, mergeStatus } = row;
  if (row.isParked) return 'parked';
  if (row.wait) return row.wait.needsUser ? 'stuck' : 'queued';
  if (task?.on_host?.offline_since) return 'offline';
  if (row.session?.resumes_at && !isDialog(state)) return 'limited';
  if (!task || !['idle_prompt', 'done', 'pr'].includes(state)) return undefined;
  if (landing?.needsUser) return 'stuck';
  if (state === 'pr') return undefined;
  if (landing) return 'landing';
  if (mergeStatus?.not_ready_because === LANDED) return 'landed';
  const tests = testsOf(row);
  if (tests === 'running') return 'testing';
  if (conflictWithBase(row) || mergeStatus?.rebasing) return 'conflict';
  if (tests === 'failed') return 'failing';
  if (!mergeStatus) return undefined;
  if (mergeStatus.ahead === 0 && !mergeStatus.dirty) return task.landed ? undefined : 'untouched';
  if (mergeStatus.ready) return 'ready';
  return mergeStatus.unreviewed ? 'unreviewed' : 'reviewed';
}
