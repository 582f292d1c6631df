import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../errors.ts';
import type { Receipt, Remote } from '../control.ts';
import { submitDraft } from '../input-box.ts';
import { pressable } from '../key-bindings.ts';
import { draftInTheWay, noInputBox, notPasted, requireNoCommand, requireNoDialog } from '../refusals.ts';
import { findInputBox, type InputBox } from './layout.ts';
import { lacksHistory, readScreen } from './screen.ts';
import { boundKeys, geminiFolder, geminiFolderOf } from './settings.ts';

const LOOK_EVERY_MS = 100;
const LOOKS = 50;
/** It may still be starting. */
const LOOKS_FOR_BOX = 300;
/** Gemini CLI takes an Enter that closely follows a paste for a new line. */
export const AFTER_PASTE_MS = 300;

interface View {
  box: InputBox | undefined;
  working: boolean;
}

/**
 * A dialog takes a pasted digit for a choice, but ignores anything longer.
 * The space also closes the list of completions, and keeps a last backslash from escaping Enter.
 */
export function pasteInert(remote: Remote, text: string): Promise<void> {
  return remote.paste(`${text} `);
}

export async function send(remote: Remote, text: string): Promise<Receipt> {
  const keys = requireKeys(remote, 'submit');
  const isReady = ({ box }: View) =>
    box !== undefined && !(remote.session.conversed && lacksHistory(box.above));
  const { box, working } = await lookUntil(remote, isReady, LOOKS_FOR_BOX);
  if (!box) throw noInputBox();
  if (!box.empty) throw draftInTheWay();
  if (box.shellMode)
    throw new Failure('It is in shell mode, which would run the text as a command.', {
      hint: 'Leave that mode first: ad open',
    });
  if (working) requireNoCommand(text);

  // It sends a command that it lacks to the model, but takes a lone slash for one, and queues nothing that starts with one.
  const isEscaped = text.trim() === '/' || (working && /^\s*\/(?![/*])/.test(text));
  await pasteInert(remote, isEscaped ? `\\${text.trimStart()}` : text);
  if ((await lookUntil(remote, (view) => view.box?.empty === false)).box?.empty !== false) throw notPasted();
  await sleep(AFTER_PASTE_MS);
  if ((await look(remote)).working && (await queue(remote))) return 'queued';
  await submitDraft(remote, keys, async () => findInputBox(await remote.screen())?.empty !== false);
  return text.trimStart().startsWith('/') ? 'command' : 'turn';
}

function requireKeys({ session, env }: Remote, action: Parameters<typeof boundKeys>[1]): string[] {
  return pressable(
    boundKeys(session.conversation ? geminiFolderOf(session.conversation) : geminiFolder(env), action),
  );
}

/**
 * Tab queues a message, and answers no dialog that opens in the same instant, as Enter would.
 * Returns false if the turn ended first, which leaves the text in the box.
 */
async function queue(remote: Remote): Promise<boolean> {
  await remote.press(...requireKeys(remote, 'queue'));
  await sleep(AFTER_PASTE_MS);
  const { box, working } = await lookUntil(remote, (view) => view.box?.empty === true || !view.working);
  if (box?.empty) return true;
  if (box && !working) return false;
  throw new Failure('The text is in its input box, but was not queued.', { hint: 'Send it there: ad open' });
}

async function look(remote: Remote): Promise<View> {
  const [screen, pane] = await Promise.all([remote.screen(), remote.pane()]);
  const sighting = readScreen(screen, pane);
  requireNoDialog(sighting);
  return {
    box: findInputBox(screen),
    working: sighting?.state !== 'idle_prompt' && sighting?.state !== 'error',
  };
}

/** Returns the last view, whether or not it is the one awaited. */
async function lookUntil(remote: Remote, awaited: (view: View) => boolean, limit = LOOKS): Promise<View> {
  let view = await look(remote);
  for (let looks = 1; looks < limit && !awaited(view); looks++) {
    await sleep(LOOK_EVERY_MS);
    view = await look(remote);
  }
  return view;
}
