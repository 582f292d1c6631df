import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../host/processes.ts';
import { ANSWERS, type Answer, type OpenDialog, type PaneHandle } from './control.ts';
import type { Evidence } from './events.ts';
import { leftToUser, unexpectedScreen } from './refusals.ts';

type ReadScreen = (screen: string) => Evidence | undefined;

/** Agents ignore keys, or take them for typing, just after they draw a dialog. */
const STEADY_MS = 500;

/** Presses keys only if the same dialog, of the expected kind, stands on the screen before and after a pause. */
export async function answerWithKeys(
  handle: PaneHandle,
  dialog: OpenDialog,
  read: ReadScreen,
  ...keys: string[]
): Promise<void> {
  const before = read(await handle.screen());
  await sleep(STEADY_MS);
  const now = read(await handle.screen());
  // The caller has just found a dialog open, by evidence other than the screen.
  if (!before && !now) throw leftToUser('ad does not know this dialog, so no key was pressed.');
  if (now?.state !== dialog.kind || (before?.state === dialog.kind && before.reason !== now.reason)) {
    throw unexpectedScreen('That dialog is no longer on the screen, so no key was pressed.');
  }
  await handle.press(...keys);
}

/** For `Control.cannot`: no key is pressed in a dialog that is not recognised on the screen. */
export function unlessOnScreen(
  dialog: OpenDialog,
  seen: Evidence | undefined,
  cannot: Answer[] = [],
): Answer[] {
  return seen?.state === dialog.kind ? cannot : [...ANSWERS];
}

/** Well over the time in which two presses of Esc count as a double one. */
const LAYER_MS = 2000;
const LAYERS = 3;

/** Esc closes one thing at a time: a list of completions, then vim's insert mode, and only then the turn. */
export async function escapeTurn(
  handle: PaneHandle,
  keys: string[],
  isAtWork: () => Promise<boolean>,
): Promise<void> {
  for (let layer = 0; layer < LAYERS; layer++) {
    await handle.press(...keys);
    if (await until(async () => !(await isAtWork()), LAYER_MS, 100)) return;
  }
}
