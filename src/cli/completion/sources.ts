import { knownAdapters } from '../../agents/choose.ts';
import { shippedSkills } from '../../agents/skills.ts';
import { buildRows, type Row } from '../../board/rows.ts';
import { wordFor } from '../../board/styles.ts';
import { kindsIn } from '../../config/kinds.ts';
import { loadProject, loadUserSettings } from '../../config/load.ts';
import { EFFORTS, type Settings } from '../../config/schema.ts';
import { localBranches, remoteBranches } from '../../git/branches.ts';
import { findCheckout } from '../../git/repository.ts';
import { currentDirectory } from '../../host/caller.ts';
import { storedSessions } from '../../sessions/files.ts';
import { isWatcherRunning } from '../../sessions/inbox/lease.ts';
import { isAlive } from '../../sessions/record.ts';
import { loadQueued } from '../../tasks/queue/record.ts';
import { loadTasks, type Task } from '../../tasks/record.ts';
import { loadRemovedTasks } from '../../tasks/removal/removed.ts';
import { age } from '../../text/age.ts';
import { plain } from '../../text/plain.ts';

/** A thing that goes by several names, the shortest first. */
interface Named {
  names: string[];
  about: string | undefined;
}

const namesOf = (task: Task): string[] => [task.name, `${task.repository.name}/${task.name}`];

/** Tasks and live sessions. An ended session is offered once nothing else starts with what was typed. */
export function references({ typed, operands }: Request): Completion[] {
  // Not the board, because loading that may start the watcher.
  const [tasks, sessions] = [loadTasks(() => {}), storedSessions(() => {})];
  const isWatched = isWatcherRunning();
  const queue = { items: loadQueued(() => {}), settings: {}, spent: undefined };
  const named = ({ task, session, name, state, wait }: Row): Named => ({
    names: [...(task ? [...namesOf(task), task.branch] : [name]), session?.session_id ?? task?.id ?? ''],
    about: wait ? 'queued' : isWatched || !session || !isAlive(session) ? wordFor(state) : undefined,
  });
  const among = (all: boolean) =>
    candidatesAmong(buildRows(tasks, sessions, { all, queue }).map(named), typed).filter(
      ({ value }) => !operands.includes(value),
    );
  const current = among(false);
  return current.some(({ value }) => value.startsWith(typed)) ? current : among(true);
}

function removedTasks({ typed }: Request): Completion[] {
  // Of several that had the same name, `ad undo` takes the one removed last.
  const latest = new Map<string, Named>();
  for (const { task, removed_at } of loadRemovedTasks(() => {}).reverse()) {
    const names = namesOf(task);
    latest.set(names.join(), { names, about: `removed ${age(removed_at, Date.now())} ago` });
  }
  return candidatesAmong([...latest.values()], typed);
}

/** The shortest name that is each thing's alone. Longer ones come in when none of those starts with what was typed. */
function candidatesAmong(things: Named[], typed: string): Completion[] {
  const uses = new Map<string, number>();
  for (const name of things.flatMap(({ names }) => [...new Set(names)]))
    uses.set(name, (uses.get(name) ?? 0) + 1);
  const isUsable = (name: string) =>
    uses.get(name) === 1 && /^[^-\t\n][^\t\n]*$/.test(name) && name === plain(name);
  const usable = things.map(({ names, about }) => names.filter(isUsable).map((value) => ({ value, about })));
  const shortest = usable.flatMap((each) => each.slice(0, 1));
  const fits = ({ value }: Completion) => value.startsWith(typed);
  return shortest.some(fits) ? shortest : [...shortest, ...usable.flatMap((each) => each.find(fits) ?? [])];
}

export interface Completion {
  value: string;
  about?: string;
}

/** Words, or a kind of thing that the shell lists better itself. */
export type Offer = Completion[] | 'files' | 'folders' | 'programs';

export interface Request {
  typed: string;
  /** Those before it, where the word is an operand. */
  operands: string[];
}

type Source = (request: Request) => Offer | Promise<Offer>;

/**
 * Where values come from, by their placeholder in the help, so that a new `<ref>` or `<file>` needs nothing here.
 * A key that starts with a command's name is for that command's argument or flag alone.
 */
export const SOURCES = new Map<string, Source>([
  ['ref', references],
  ['refs', references],
  ['diff other', references],
  ['file', () => 'files'],
  ['path', () => 'folders'],
  ['command', ({ operands }) => (operands.length === 0 ? 'programs' : 'files')],
  ['branch', branches],
  ['kind', kinds],
  ['new --agent', agents],
  ['new --effort', () => asCandidates(EFFORTS)],
  ['review --by', agents],
  ['send --skill', () => asCandidates(shippedSkills())],
  ['undo name', removedTasks],
]);

function asCandidates(values: readonly string[]): Completion[] {
  return values.map((value) => ({ value }));
}

async function branches(): Promise<Completion[]> {
  const names = await Promise.all([localBranches('.'), remoteBranches('.')]);
  return asCandidates(names.flat());
}

async function kinds(): Promise<Completion[]> {
  return [...kindsIn(await settingsHere()).values()].map(({ name, summary }) => ({
    value: name,
    about: summary,
  }));
}

async function agents(): Promise<Completion[]> {
  return knownAdapters(await settingsHere()).map(({ name, label }) => ({ value: name, about: label }));
}

/** A mistake in the settings is for the command itself to name. What is built in still completes. */
async function settingsHere(): Promise<Settings> {
  try {
    const checkout = await findCheckout(currentDirectory());
    return checkout
      ? (await loadProject(checkout.repository, () => {})).settings
      : loadUserSettings(() => {});
  } catch {
    return {};
  }
}
