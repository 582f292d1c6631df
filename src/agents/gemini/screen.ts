import type { Evidence } from '../events.ts';
import { choicesOf, findDialog, findInputBox } from './layout.ts';

const WORKING_TITLE = /^[✦⏲] /;
const READY_TITLE = /^◇ /;
/** More than the greeting and its notices take. */
const OPENING_LINES = 16;
/** The spinner can be switched off. */
const BUSY = /^ [⠀-⣿] |\(esc to cancel, \d[\dhms ]*\)( {2,}.*)?$/;
/** The first line of a prompt, a reply, a tool call, an error or a cancellation. */
const ENTRY = /^( ?[>*] |✦ |╭─|✕ |ℹ Request cancelled)/;

/** The title alone will not do: it says "Ready" behind the trust dialog and after an API error. */
export function readScreen(screen: string, pane?: { title: string }): Evidence | undefined {
  const dialog = findDialog(screen);
  if (dialog) return readDialog(dialog);
  if (WORKING_TITLE.test(pane?.title ?? '')) return { state: 'running' };
  const box = findInputBox(screen);
  if (!box) return undefined;
  const certain = READY_TITLE.test(pane?.title ?? '') || undefined;
  if (box.above.slice(-6).some((line) => BUSY.test(line))) return { state: 'running' };

  const latest = box.above.findLast((line) => ENTRY.test(line)) ?? '';
  if (latest.startsWith('✕ [API Error')) return { state: 'error', reason: describeError(latest) };
  // A tool that is cancelled is drawn below the notice.
  const said = box.above.findLast((line) => ENTRY.test(line) && !line.startsWith('╭')) ?? '';
  return { state: 'idle_prompt', interrupted: said.startsWith('ℹ'), certain };
}

/** A resumed session takes prompts before its history is back, and would answer them without it. */
export function lacksHistory(above: string[]): boolean {
  if (above.some((line) => /^\S Resuming session/.test(line))) return true;
  return !above.some((line) => ENTRY.test(line)) && above.length < OPENING_LINES;
}

function describeError(line: string): string {
  const message = /"message": ?"([^"]+)/.exec(line)?.[1];
  return message ? `API Error: ${message}` : line.replace(/^✕ \[|\]$/g, '');
}

function readDialog(dialog: string[]): Evidence {
  const [heading = ''] = dialog;
  const labels = choicesOf(dialog).map(({ label }) => label);
  if (heading.startsWith('Answer Questions'))
    return { state: 'question', reason: dialog.find((line) => line.endsWith('?')) ?? dialog[1] };
  if (labels[0]?.startsWith('Trust folder')) return { state: 'permission', reason: 'trust this folder?' };
  if (labels.some((label) => label.startsWith('Yes, manually accept edits')))
    return { state: 'plan', reason: 'review the plan' };
  return { state: 'permission', reason: heading.replace(/^\? +(\S+) +/, '$1: ') };
}
