import { until } from '../../host/processes.ts';
import type { Receipt, Remote } from '../control.ts';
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
import { draftOn } from './input-box.ts';
import { readScreen } from './screen.ts';
import { boundKeys, configFolder, configFolderOf } from './settings.ts';

/** After a space, `!` starts no shell, and `/name` is a command only if Claude Code has one of exactly that name. */
export function asText(text: string): string {
  return withoutQuitting(text).replace(/^[!/]/, ' $&');
}

export function requireKeys({ session, env }: Remote, action: Parameters<typeof boundKeys>[1]): string[] {
  const folder = session.conversation ? configFolderOf(session.conversation) : configFolder(env);
  return pressable(boundKeys(folder, action));
}

export async function currentDraft(remote: Remote): Promise<string | undefined> {
  return draftOn(await remote.screen({ colour: true }));
}

/** While there is a draft, keys go to it even if a dialog opens, so the one that submits answers none. */
export async function send(remote: Remote, text: string): Promise<Receipt> {
  const keys = requireKeys(remote, 'submit');
  const draft = () => currentDraft(remote);
  const hasBox = async () => {
    requireNoDialog(readScreen(await remote.screen()));
    return (await draft()) !== undefined;
  };
  if (!(await until(hasBox, DRAW_MS / 2, POLL_MS))) throw noInputBox();
  if (await draft()) await stashDraft(remote);
  await pasteDraft(remote, withoutCompletion(asText(text)), draft);
  const pasted = await draft();
  // A stashed draft takes its place.
  await submitDraft(remote, keys, async () => (await draft()) !== pasted);
  return text.trimStart().startsWith('/') ? 'command' : 'turn';
}

/** Claude Code puts a stashed draft back after the next prompt. It has room for one. */
async function stashDraft(remote: Remote): Promise<void> {
  if (/draft stashed/.test(bottomLines(await remote.screen(), 12).join('\n'))) throw draftInTheWay();
  await remote.press(...requireKeys(remote, 'stash'));
  if (!(await until(async () => (await currentDraft(remote)) === '', DRAW_MS / 2, POLL_MS)))
    throw draftInTheWay();
}
