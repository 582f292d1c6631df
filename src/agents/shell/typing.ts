import { Failure } from '../../errors.ts';
import { until } from '../../host/processes.ts';
import { collectsLines, LINE_BYTES } from '../../host/terminal.ts';
import type { PaneHandle } from '../control.ts';
import { draftInTheWay } from '../refusals.ts';

const ECHO_MS = 1500;
const PROBE = '~';
/** Their line editors can put back exactly what was erased. */
const CAN_YANK = /^(bash|zsh|fish)$/;

/**
 * No prompt can be told from a draft by looking. But Ctrl-U erases the line being typed in any terminal program,
 * so what goes when it is pressed was a draft. A probe typed first shows when the program has caught up.
 */
async function takeDraft(handle: PaneHandle): Promise<string> {
  const change = async (from: string) => {
    let now = from;
    const hasChanged = async () => {
      now = await handle.screen();
      return now !== from;
    };
    await until(hasChanged, ECHO_MS, 20);
    return now;
  };
  const before = await handle.screen();
  await handle.press(PROBE);
  const probed = await change(before);
  await handle.press('C-u');
  const cleared = await change(probed);
  let kept = 0;
  while (kept < cleared.length && cleared[kept] === probed[kept]) kept++;
  // The blank that ends a prompt is not on a captured screen until something follows it.
  return (probed.slice(kept).split('\n')[0] ?? '').replace(/^ /, '').replace(/~[^~]*$/, '');
}

/** A command that has lost its end would still be run. */
async function requireRoomFor(handle: PaneHandle, text: string): Promise<void> {
  const isLong = text.split('\n').some((line) => Buffer.byteLength(line) > LINE_BYTES);
  if (!isLong || !(await collectsLines((await handle.pane()).pid))) return;
  throw new Failure(`That program's terminal cuts a line at ${LINE_BYTES} bytes, so nothing was sent.`, {
    hint: 'Break the text into shorter lines, or put it in a file and send its path.',
  });
}

/** Types a line into a program that `ad` knows nothing about. At its prompt, a draft is put back and refuses the line. */
export async function typeLine(handle: PaneHandle, text: string): Promise<void> {
  await requireRoomFor(handle, text);
  const draft = handle.session.state === 'idle_prompt' ? await takeDraft(handle) : '';
  if (!draft.trim()) return handle.paste(text, 'Enter');
  const { command } = await handle.pane();
  if (CAN_YANK.test(command)) await handle.press('C-y', 'BSpace');
  else await handle.paste(draft);
  throw draftInTheWay();
}
