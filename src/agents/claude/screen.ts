import type { Sighting } from '../events.ts';
import { bottomLines } from '../screens.ts';

const RULE = /^─{10,}/;

/** Goes by the frame at the bottom of the screen, which the model's prose cannot draw. */
export function readScreen(screen: string): Sighting | undefined {
  const lines = bottomLines(screen, 40);
  const box = lines.findLastIndex((line, index) => line.startsWith('❯') && RULE.test(lines[index - 1] ?? ''));
  const boxEnd = box < 0 ? -1 : lines.findIndex((line, index) => index > box && RULE.test(line));
  if (boxEnd < 0) return readDialog(lines);

  const above = lines.slice(Math.max(0, box - 4), box).join('\n');
  if (/^ {2}Send or clear your message to answer/m.test(above)) return { state: 'permission' };
  const busy =
    lines.slice(boxEnd).join('\n').includes('esc to interrupt') ||
    /^\S Waiting for \d+ background/m.test(above);
  return { state: busy ? 'running' : 'idle_prompt' };
}

function readDialog(lines: string[]): Sighting | undefined {
  if (!/esc to\s+cancel/i.test(lines.slice(-2).join(' '))) return undefined;
  const top = lines.findLastIndex((line) => /^ *─{10,}/.test(line));
  if (top < 0) return undefined;
  const dialog = lines.slice(top + 1).join('\n');
  if (/Yes, I trust this/.test(dialog)) return { state: 'permission', reason: 'trust this folder?' };
  if (/Tell Claude what to change/.test(dialog)) return { state: 'plan', reason: 'review the plan' };
  if (/^ +Ask\b/.test(dialog)) return { state: 'question', reason: /^ +(.+\?)$/m.exec(dialog)?.[1] };
  return { state: 'permission', reason: lines[top + 1]?.trim() };
}
