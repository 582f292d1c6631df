import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../errors.ts';
import type { OpenDialog, Remote } from './control.ts';
import type { Sighting } from './events.ts';

type ReadScreen = (screen: string) => Sighting | undefined;

/** Agents ignore keys, or take them for typing, just after they draw a dialog. */
const STEADY_MS = 500;

/** Presses keys only if the same dialog, of the expected kind, stands on the screen before and after a pause. */
export async function answerWithKeys(
  remote: Remote,
  dialog: OpenDialog,
  read: ReadScreen,
  ...keys: string[]
): Promise<void> {
  const before = read(await remote.screen());
  await sleep(STEADY_MS);
  const now = read(await remote.screen());
  if (now?.state !== dialog.kind || (before?.state === dialog.kind && before.reason !== now.reason)) {
    throw new Failure('That dialog is no longer on the screen, so no key was pressed.', {
      hint: 'See what is with: ad tail',
    });
  }
  await remote.press(...keys);
}

/** Throws if the screen shows a dialog, which Enter would answer. */
export function requireNoDialog(sighting: Sighting | undefined): void {
  if (sighting?.state !== 'permission' && sighting?.state !== 'plan' && sighting?.state !== 'question')
    return;
  throw new Failure('A dialog has just opened, so the text was not submitted.', {
    hint: 'See it with: ad tail',
  });
}

export function draftInTheWay(): Failure {
  return new Failure('Something is typed in its input box and not sent, so it was left alone.', {
    hint: 'Send or clear that first: ad open',
  });
}
