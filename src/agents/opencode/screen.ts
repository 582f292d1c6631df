import type { Sighting } from '../events.ts';
import { bottomLines } from '../screens.ts';

/** The lower edge of the input box. A dialog takes the box's place, so with it there, none is open. */
const BOX_END = /^ *╹▀{4}/;
const PLACEHOLDER = /^ *┃ +Ask anything(\.\.\.|…) "/;

export function readScreen(screen: string): Sighting | undefined {
  const lines = bottomLines(screen, 60);
  const end = lines.findLastIndex((line) => BOX_END.test(line));
  if (end < 0) {
    const asks = lines.slice(-5).some((line) => /^ *┃ +Allow once +Allow always +Reject/.test(line));
    return asks ? { state: 'permission' } : undefined;
  }
  if (/esc (again to )?interrupt/.test(lines.slice(end).join('\n'))) return { state: 'running' };
  // The box looks idle while a first prompt is on its way, so it takes more to say so.
  const lastReply = lines.slice(0, end).findLast((line) => /^ +▣ /.test(line));
  const replied = /· (\d[\d.]*(ms|s|m|h)\b|interrupted)/.test(lastReply ?? '');
  return replied || isBlankStart(screen) ? { state: 'idle_prompt' } : undefined;
}

/** The start screen with nothing typed. It has no conversation, so no dialog can open on it. */
export function isBlankStart(screen: string): boolean {
  return PLACEHOLDER.test(boxLines(screen)[0] ?? '');
}

/** The last line of the box names the agent and its model. */
export function readDraft(screen: string): string {
  return isBlankStart(screen) ? '' : boxLines(screen).slice(0, -1).join('\n');
}

function boxLines(screen: string): string[] {
  const lines = bottomLines(screen, 60);
  const end = lines.findLastIndex((line) => BOX_END.test(line));
  const top = lines.findLastIndex((line, index) => index < end && !/^ *┃/.test(line));
  return lines.slice(top + 1, Math.max(end, 0)).filter((line) => /^ *┃ {1,4}\S/.test(line));
}
