import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../errors.ts';
import type { PaneHandle, Receipt } from '../control.ts';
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
const COMMANDS = `about agents auth bug chat clear commands compress copy directory docs editor extensions help hooks
  ide init mcp memory model permissions plan policies privacy quit restore resume rewind settings setup-github shells
  skills stats terminal-setup theme tools upgrade vim`;

interface View {
  box: InputBox | undefined;
  working: boolean;
}

/**
 * A dialog takes a pasted digit for a choice, but ignores anything longer.
 * The space also closes the list of completions, and keeps a last backslash from escaping Enter.
 */
export function pasteInert(handle: PaneHandle, text: string): Promise<void> {
  return handle.paste(`${text} `);
}

export async function send(handle: PaneHandle, text: string): Promise<Receipt> {
  const keys = requireKeys(handle, 'submit');
  const isReady = ({ box }: View) =>
    box !== undefined && !(handle.session.conversed && lacksHistory(box.above));
  const { box, working } = await lookUntil(handle, isReady, LOOKS_FOR_BOX);
  if (!box) throw noInputBox();
  if (!box.empty) throw draftInTheWay();
  if (box.shellMode)
    throw new Failure('It is in shell mode, which would run the text as a command.', {
      hint: 'Leave that mode first: ad open <name>',
    });
  if (working) requireNoCommand(text, COMMANDS);

  // It sends a command that it lacks to the model, but takes a lone slash for one, and queues nothing that starts with one.
  const isEscaped = text.trim() === '/' || (working && /^\s*\/(?![/*])/.test(text));
  await pasteInert(handle, isEscaped ? `\\${text.trimStart()}` : text);
  if ((await lookUntil(handle, (view) => view.box?.empty === false)).box?.empty !== false) throw notPasted();
  await sleep(AFTER_PASTE_MS);
  if ((await look(handle)).working && (await queue(handle))) return 'queued';
  await submitDraft(handle, keys, async () => findInputBox(await handle.screen())?.empty !== false);
  return text.trimStart().startsWith('/') ? 'command' : 'turn';
}

function requireKeys({ session, env }: PaneHandle, action: Parameters<typeof boundKeys>[1]): string[] {
  return pressable(
    boundKeys(session.conversation ? geminiFolderOf(session.conversation) : geminiFolder(env), action),
  );
}

/**
 * Tab queues a message, and answers no dialog that opens in the same instant, as Enter would.
 * Returns false if the turn ended first, which leaves the text in the box.
 */
async function queue(handle: PaneHandle): Promise<boolean> {
  await handle.press(...requireKeys(handle, 'queue'));
  await sleep(AFTER_PASTE_MS);
  const { box, working } = await lookUntil(handle, (view) => view.box?.empty === true || !view.working);
  if (box?.empty) return true;
  if (box && !working) return false;
  throw new Failure('The text is in its input box, but was not queued.', {
    hint: 'Send it there: ad open <name>',
  });
}

async function look(handle: PaneHandle): Promise<View> {
  const [screen, pane] = await Promise.all([handle.screen(), handle.pane()]);
  const evidence = readScreen(screen, pane);
  requireNoDialog(evidence);
  return {
    box: findInputBox(screen),
    working: evidence?.state !== 'idle_prompt' && evidence?.state !== 'error',
  };
}

/** Returns the last view, whether or not it is the one awaited. */
async function lookUntil(handle: PaneHandle, awaited: (view: View) => boolean, limit = LOOKS): Promise<View> {
  let view = await look(handle);
  for (let looks = 1; looks < limit && !awaited(view); looks++) {
    await sleep(LOOK_EVERY_MS);
    view = await look(handle);
  }
  return view;
}
