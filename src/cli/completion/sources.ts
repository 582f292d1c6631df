import { knownAdapters } from '../../agents/choose.ts';
import { shippedSkills } from '../../agents/skills.ts';
import { kindsIn } from '../../config/kinds.ts';
import { loadProject, loadUserSettings } from '../../config/load.ts';
import { EFFORTS, type Settings } from '../../config/schema.ts';
import { localBranches, remoteBranches } from '../../git/branches.ts';
import { findCheckout } from '../../git/repository.ts';
import { currentDirectory } from '../../host/caller.ts';
import { references, removedTasks } from './names.ts';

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
  ['file', () => 'files'],
  ['path', () => 'folders'],
  ['command', ({ operands }) => (operands.length === 0 ? 'programs' : 'files')],
  ['branch', branches],
  ['kind', kinds],
  ['new --agent', agents],
  ['new --effort', () => asCandidates(EFFORTS)],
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
