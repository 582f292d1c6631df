import { stripVTControlCharacters } from 'node:util';
import type { Evidence } from '../events.ts';
import { bottomLines } from '../screens.ts';

/** The terminal's title is `[spinner or alert] [thread |] folder`. */
const SPINNER = /^[\u2800-\u28ff] (?!\|)/;
const ALERT = /^\[ . \] Action Required( \| )?/;

/** Only the spinner settles anything: a title that looks idle or alert needs the screen to say more. */
export function readActivity({ title }: { title: string }): Evidence | undefined {
  return SPINNER.test(title) ? { state: 'running' } : undefined;
}

export function readThreadTitle({ title }: { title: string }): string | undefined {
  const parts = title.replace(SPINNER, '').replace(ALERT, '').split(' | ');
  const thread = parts.slice(0, -1).join(' | ');
  // A spinner stands in for a title that is still being written.
  return thread && !/[\u2800-\u28ff]/.test(thread) ? thread : undefined;
}

/** It may carry a label, such as how many lines have scrolled away. */
const RULE = /^─{10,}|^─{2,} .+ ─{2,}/;
const SELECTED = /^ {0,2}› \d+\. /;
const MENU_HINTS = /^\S|^ {2}› |\b(enter|esc)\b(?! again)| to confirm/i;
const SCROLLED = / ↑$/;
/** Dots that drift over the blanks of a shaded input box. */
const SPARKLES = /[\u2800-\u28ff]/g;
/** The input box has only its status lines below it. */
const FOOTER_LINES = 4;

/** Goes by the frame at the bottom of the screen, which the model's prose cannot draw. */
export function readScreen(screen: string): Evidence | undefined {
  const lines = screen.replace(SPARKLES, ' ').trimEnd().split('\n');
  const box = findInputBox(lines);
  if (!box) return readDialog(bottomLines(screen, 60));
  const above = bottomLines(lines.slice(0, box.start).join('\n'), 7);
  const busy = above.some((line) => /^[^\s›].*\(\d[\dhms ]* • .+ to interrupt\)/.test(line));
  return { state: busy ? 'running' : 'idle_prompt' };
}

/** The conversation beside the Command Center, if that is open. It may be any of the process's. */
export function besideSidebar(screen: string): string | undefined {
  const lines = screen.split('\n');
  if (!lines.slice(0, 3).some((line) => /^ +Command Center\b.*│/.test(line))) return undefined;
  return lines.map((line) => line.replace(/^[^│]*│ ?/, '')).join('\n');
}

/** Its first input box takes text and knows no commands. It has none of the usual hints beside its own. */
export function isStartingUp(screen: string): boolean {
  return /^ *\? for shortcuts *(INSERT|NORMAL)?$/.test(bottomLines(screen, 1)[0] ?? '');
}

export function showsSideConversation(screen: string): boolean {
  return bottomLines(screen, FOOTER_LINES).some((line) => /^ .*\bSide from main\b/.test(line));
}

/** What is typed in the input box of a screen captured in colour; nothing if there is no box. */
export function readDraft(screen: string): string | undefined {
  const coloured = screen.replace(SPARKLES, ' ');
  const box = findInputBox(stripVTControlCharacters(coloured).trimEnd().split('\n'));
  if (!box) return undefined;
  const typed = withoutDimText(coloured.split('\n').slice(box.start, box.end).join('\n'));
  return typed.replace(/^›/, '').trim();
}

/** Rules frame the box only where Codex cannot shade it. Elsewhere its edges are blank lines. */
function findInputBox(lines: string[]): { start: number; end: number } | undefined {
  const isEdge = (line: string | undefined) => line !== undefined && (RULE.test(line) || !line.trim());
  const start = lines.findLastIndex((line) => /^\S/.test(line) && !isEdge(line));
  const first = lines[start] ?? '';
  if (!/^[›!]/.test(first) || !isEdge(lines[start - 1])) return undefined;
  const end = lines.findLastIndex(isEdge);
  // A box that has grown as far as it can leaves no room for the footer.
  if (SCROLLED.test(first)) return { start, end: RULE.test(lines[end] ?? '') ? end : lines.length };
  if (end < start)
    return SELECTED.test(first) || MENU_HINTS.test(lines.at(-1) ?? '')
      ? undefined
      : { start, end: lines.length };
  // What is selected in a menu or a dialog has the same mark.
  const footer = lines.slice(end + 1);
  const isMenu = RULE.test(lines[end] ?? '') ? SELECTED : MENU_HINTS;
  return footer.length > FOOTER_LINES || footer.some((line) => isMenu.test(line))
    ? undefined
    : { start, end };
}

/** The placeholder is dim, and typed text is not. */
function withoutDimText(coloured: string): string {
  const [first = '', ...styled] = coloured.split('\x1b[');
  let dim = false;
  let kept = first;
  for (const run of styled) {
    const end = run.indexOf('m');
    const styles = run.slice(0, end).replace(/\b[345]8;(5;\d+|2;\d+;\d+;\d+)/g, 'colour');
    for (const style of styles.split(';')) dim = style === '2' || (dim && !['', '0', '22'].includes(style));
    if (!dim) kept += run.slice(end + 1);
  }
  return kept;
}

function readDialog(lines: string[]): Evidence | undefined {
  const hints = lines.slice(-2).join(' ');
  const selected = lines.findLastIndex((line) => SELECTED.test(line));
  if (selected < 0 || !/\benter\b| to confirm/i.test(hints)) return undefined;
  const above = lines.slice(0, selected);
  const options = lines.slice(Math.max(0, selected - 2)).join('\n');

  if (/to submit (answer|all)/.test(hints)) {
    const header = above.findLastIndex((line) => /^ {2}Question \d+\/\d+/.test(line));
    return { state: 'question', reason: header < 0 ? undefined : above[header + 1]?.trim() };
  }
  if (/1\. Yes, implement this plan/.test(options)) return { state: 'plan', reason: 'review the plan' };
  if (/1\. Trust and continue/.test(options)) return { state: 'permission', reason: 'trust this folder?' };
  if (/1\. Review hooks/.test(options)) return { state: 'permission', reason: 'hooks need review' };
  if (/^[› ] 1\. Yes, .*\(\S+\)$/m.test(options))
    return { state: 'permission', reason: subjectOfApproval(above) };
  return undefined;
}

function subjectOfApproval(above: string[]): string | undefined {
  const header = above.findLastIndex((line) => /^ {2}(Would you like|Do you want) to /.test(line));
  const dialog = above.slice(Math.max(0, header)).map((line) => line.trim());
  const command = dialog.find((line) => line.startsWith('$ '));
  if (command) return `Bash: ${command.slice(2)}`;
  return header < 0 ? undefined : dialog[0];
}
