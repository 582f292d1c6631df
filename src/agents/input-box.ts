import { Failure } from '../errors.ts';
import { until } from '../host/processes.ts';
import type { PaneHandle } from './control.ts';
import { notPasted } from './refusals.ts';

export const DRAW_MS = 10_000;
export const POLL_MS = 50;

/** What is typed and not sent; nothing while there is no input box. */
export type ReadDraft = () => Promise<string | undefined>;

/** After a last word such as `@file`, `$skill` or `:smile`, Enter would complete it; after `\`, add a line. */
export function withoutCompletion(text: string): string {
  return /((^|\s)[#$/:]|@)\S*$|\\$/.test(text.slice(-1000)) ? `${text} ` : text;
}

/** A word that would quit the agent has no escape but quotes. */
export function withoutQuitting(text: string): string {
  return /^\s*(exit|quit|:w?q!?)\s*$/i.test(text) ? `"${text.trim()}"` : text;
}

/** Pastes into an empty input box, and returns once the text shows there. */
export async function pasteDraft(handle: PaneHandle, text: string, draft: ReadDraft): Promise<void> {
  // A long paste is folded into a placeholder, in which no command would be seen.
  const [, command, rest] = /^( ?\/\S+\s)(.{200,}|[^\n]*\n.*\S.*)$/s.exec(text) ?? [];
  let shown = '';
  for (const part of command && rest ? [`${command.trimEnd()} `, rest] : [text]) {
    const before = shown;
    const hasGrown = async () => {
      shown = (await draft()) || before;
      return shown !== before;
    };
    await handle.paste(part);
    if (!(await until(hasGrown, DRAW_MS, POLL_MS))) throw notPasted();
  }
}

/** Returns once the text has left the input box. The keys are pressed once: a second Enter could answer a dialog. */
export async function submitDraft(
  handle: PaneHandle,
  keys: string[],
  isGone: () => Promise<boolean>,
): Promise<void> {
  await handle.press(...keys);
  if (await until(isGone, DRAW_MS, POLL_MS)) return;
  throw new Failure('The agent did not take the text, which is still in its input box.', {
    details: ['A hook of yours may have refused it, or the key that submits may be bound to something else.'],
    hint: 'Submit or clear it there: ad open <name>',
  });
}
