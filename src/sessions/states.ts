import { DIALOGS, PINS } from '../agents/events.ts';

export const STATES = [...DIALOGS, 'error', 'running', 'idle_prompt', 'done', ...PINS] as const;
export const STATUSES = ['blocked', 'waiting', 'error', 'running', 'completed'] as const;
/** Most urgent first. */
export const GROUPS = ['BLOCKED', 'WAITING', 'RUNNING', 'REVIEW', 'PR', 'MERGED'] as const;

export type State = (typeof STATES)[number];
type Status = (typeof STATUSES)[number];
export type Group = (typeof GROUPS)[number];
type Dialog = (typeof DIALOGS)[number];
export type Pin = (typeof PINS)[number];

export const MEANING: Record<State, { group: Group; status: Status }> = {
  permission: { group: 'BLOCKED', status: 'blocked' },
  plan: { group: 'BLOCKED', status: 'blocked' },
  question: { group: 'WAITING', status: 'waiting' },
  error: { group: 'WAITING', status: 'error' },
  running: { group: 'RUNNING', status: 'running' },
  idle_prompt: { group: 'REVIEW', status: 'waiting' },
  done: { group: 'REVIEW', status: 'completed' },
  pr: { group: 'PR', status: 'completed' },
  merged: { group: 'MERGED', status: 'completed' },
};

/** 1 is the most urgent. */
export function priorityOf(state: State): number {
  return GROUPS.indexOf(MEANING[state].group) + 1;
}

export function isDialog(state: State): state is Dialog {
  return state === 'permission' || state === 'plan' || state === 'question';
}

/** A pin changes what is shown, and only while nothing more pressing is going on. */
export function shownState({ state, pinned_state }: { state: State; pinned_state: Pin | null }): State {
  const yields = state === 'idle_prompt' || state === 'done' || state === 'question';
  return pinned_state && yields ? pinned_state : state;
}

/** The header over rows of one group. An urgent group of a single state is named after that state. */
export function headerOf(group: Group, states: State[]): string {
  const [first] = states;
  const uniform = first && priorityOf(first) <= 2 && states.every((state) => state === first);
  return uniform ? first.toUpperCase() : group;
}
