import { until } from '../../host/processes.ts';
import type { PaneHandle, Receipt } from '../control.ts';
import {
  DRAW_MS,
  POLL_MS,
  pasteDraft,
  submitDraft,
  withoutCompletion,
  withoutQuitting,
} from '../input-box.ts';
import { pressable } from '../key-bindings.ts';
import { draftInTheWay, noInputBox, requireNoDialog } from '../refusals.ts';
import { bottomLines } from '../screens.ts';
import { draftOn, showsStash, startsInColour } from './input-box.ts';
import { readScreen } from './screen.ts';
import { boundKeys, configFolder, configFolderOf } from './settings.ts';

/** It takes such characters out at the first press, and submits at the second. */
const CLEANED = /Removed \d+ invisible character.* to send/;

/** After a space, `!` starts no shell, and `/name` is a command only if Claude Code has one of exactly that name. */
export function asText(text: string): string {
  // It would drop an invisible first character, and go by the next.
  return withoutQuitting(text.replace(/^\p{Cf}+/u, '')).replace(/^[!/]/, ' $&');
}

export function requireKeys({ session, env }: PaneHandle, action: Parameters<typeof boundKeys>[1]): string[] {
  const folder = session.conversation ? configFolderOf(session.conversation) : configFolder(env);
  return pressable(boundKeys(folder, action));
}

export async function currentDraft(handle: PaneHandle): Promise<string | undefined> {
  return draftOn(await handle.screen({ colour: true }));
}

/** While there is a draft, keys go to it even if a dialog opens, so the one that submits answers none. */
export async function send(handle: PaneHandle, text: string): Promise<Receipt> {
  const keys = requireKeys(handle, 'submit');
  const draft = () => currentDraft(handle);
  const hasBox = async () => {
    requireNoDialog(readScreen(await handle.screen()));
    return (await draft()) !== undefined;
  };
  if (!(await until(hasBox, DRAW_MS / 2, POLL_MS))) throw noInputBox();
  const theirs = await draft();
  // One in shell mode would stay in the stash.
  if (theirs?.startsWith('!')) throw draftInTheWay();
  if (theirs) await stashDraft(handle);
  const isAtWork = handle.session.state === 'running';
  await pasteDraft(handle, withoutCompletion(isAtWork ? await forQueue(handle, text) : asText(text)), draft);

  // A stashed draft takes its place, whoever stashed it.
  const pasted = gist(await draft());
  // After an early stop, the draft is the prompt that was stopped, which may well be this one.
  const isTwin = Boolean(theirs) && gist(theirs) === pasted;
  const isGone = async () => gist(await draft()) !== pasted || (isTwin && !(await hasStash(handle)));
  const wasCleaned = async () => CLEANED.test(bottomLines(await handle.screen(), 40).join('\n'));
  await submitDraft(handle, keys, async () => (await isGone()) || wasCleaned());
  if (!(await isGone())) await submitDraft(handle, keys, isGone);
  return text.trimStart().startsWith('/') ? 'command' : 'turn';
}

/** What stays the same when Claude Code cleans a draft, wraps it anew, or numbers a long paste again. */
function gist(draft: string | undefined): string | undefined {
  return draft ? draft.replace(/#\d+|[\s\p{C}\p{Default_Ignorable_Code_Point}]/gu, '') : undefined;
}

/** Its queue drops the space, and then a command that it lacks. One that it has is drawn in colour as it is typed. */
async function forQueue(handle: PaneHandle, text: string): Promise<string> {
  const name = /^\s*(\/[\w:.-]+)(\s|$)/.exec(text)?.[1];
  if (!name || name.includes(':')) return asText(text);
  await pasteDraft(handle, `${name} `, () => currentDraft(handle));
  const isCommand = startsInColour(await handle.screen({ colour: true })) ?? name === text.trim();
  await handle.press('C-u');
  await requireEmptied(handle);
  return isCommand ? asText(text) : `\\${text.trimStart()}`;
}

async function hasStash(handle: PaneHandle): Promise<boolean> {
  return showsStash(await handle.screen());
}

/** Claude Code puts a stashed draft back after the next prompt. It has room for one. */
async function stashDraft(handle: PaneHandle): Promise<void> {
  if (await hasStash(handle)) throw draftInTheWay();
  await handle.press(...requireKeys(handle, 'stash'));
  await requireEmptied(handle);
}

async function requireEmptied(handle: PaneHandle): Promise<void> {
  if (!(await until(async () => (await currentDraft(handle)) === '', DRAW_MS / 2, POLL_MS)))
    throw draftInTheWay();
}
