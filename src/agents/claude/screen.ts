import type { Evidence } from '../events.ts';
import { bottomLines } from '../screens.ts';
import { asksForLine, findInputBox } from './input-box.ts';

export const TRUST_REASON = 'trust this folder?';
export const AUTO_MODE_REASON = 'make auto mode your default?';

/** The start of a prompt, a reply, a notice or a tool's result. Hints and rules are neither. */
const ENTRY = /^([^\s─]| {2}⎿)/;

/** Goes by the frame at the bottom of the screen, which the model's prose cannot draw. */
export function readScreen(screen: string): Evidence | undefined {
  const lines = bottomLines(screen, 40);
  const box = findInputBox(lines);
  if (!box) return asksForLine(screen) ? readPlainDialog(lines) : readDialog(lines);

  const above = lines.slice(Math.max(0, box.start - 4), box.start).join('\n');
  if (/^( {2})?Send or clear your message to answer/m.test(above)) return { state: 'permission' };
  const busy =
    box.hints.some((line) => line.includes(' to interrupt')) || /^\S Waiting for \d+ background/m.test(above);
  if (busy) return { state: 'running' };
  const last = lines.slice(0, box.start).findLast((line) => ENTRY.test(line)) ?? '';
  return last.includes('Interrupted ·')
    ? { state: 'idle_prompt', interrupted: true }
    : { state: 'idle_prompt' };
}

function readDialog(lines: string[]): Evidence | undefined {
  if (!/esc to\s+(cancel|decline)/i.test(lines.slice(-2).join(' '))) return undefined;
  const top = lines.findLastIndex((line) => /^ *─{10,}/.test(line));
  // A dialog that is taller than its pane has lost its top.
  if (top < 0) return /^ *↑ \d+ more lines?$/.test(lines.at(-2) ?? '') ? { state: 'permission' } : undefined;
  const dialog = lines.slice(top + 1).join('\n');
  const known = knownDialog(dialog);
  if (known) return known;
  if (/^ +Ask\b/.test(dialog)) return { state: 'question', reason: /^ +(.+\?)$/m.exec(dialog)?.[1] };
  return { state: 'permission', reason: lines[top + 1]?.trim() };
}

function readPlainDialog(lines: string[]): Evidence {
  const top = lines.findLastIndex((line) => /^(Permission Required|Question): /.test(line));
  const [heading = '', first = ''] = top < 0 ? [] : lines.slice(top);
  if (heading.startsWith('Question')) return { state: 'question', reason: first.replace(/^> /, '') };
  const dialog = lines.slice(Math.max(0, top)).join('\n');
  return knownDialog(dialog) ?? { state: 'permission', reason: heading.replace(/^.*?: /, '') || undefined };
}

function knownDialog(dialog: string): Evidence | undefined {
  if (/Yes, I trust this/.test(dialog)) return { state: 'permission', reason: TRUST_REASON };
  if (/^( +|Permission Required: )Make auto mode your default/.test(dialog))
    return { state: 'permission', reason: AUTO_MODE_REASON };
  if (/Tell Claude what to change/.test(dialog)) return { state: 'plan', reason: 'review the plan' };
  return undefined;
}
