import { bottomLines } from '../screens.ts';

// Replies are indented by two columns, so prose cannot draw what these match in the first two.
const RULE = /^─{10,}/;
const INPUT = /^ ([>*!])(?: (.*))?$/;
const FRAME_TOP = /^ ?╭─/;
const FRAME_BOTTOM = /^ ?╰─/;

const PLACEHOLDER = /^ {2}(Type your (message or|shell command)|Press '(Esc|i)' for)/;
const DIALOG_CONTROLS = /^● +\d+\. |Esc to cancel/;
const TALLEST_DIALOG = 200;
/** The mode indicator and some padding stand between the rule and the input line. */
const RULE_REACH = 4;

export interface InputBox {
  empty: boolean;
  /** The first line of what is typed. */
  draft: string;
  /** What is entered runs as a shell command. */
  shellMode: boolean;
  /** It is empty, and says that it edits as vim does. */
  vim: boolean;
  /** The conversation, and the status line under it. */
  above: string[];
}

export function findInputBox(screen: string): InputBox | undefined {
  const lines = bottomLines(screen, TALLEST_DIALOG);
  const at = lines.findLastIndex((line) => INPUT.test(line));
  const [, marker, typed = ''] = INPUT.exec(lines[at] ?? '') ?? [];
  if (!marker) return undefined;
  const empty = PLACEHOLDER.test(typed);
  // Earlier prompts have the same marker, but neither the rule nor the placeholder.
  const ruled = lines.slice(Math.max(0, at - RULE_REACH), at).some((line) => RULE.test(line));
  return empty || ruled
    ? {
        empty,
        draft: empty ? '' : typed,
        shellMode: marker === '!',
        vim: /^ {2}Press '/.test(typed),
        above: lines.slice(0, at),
      }
    : undefined;
}

/** The text of the open dialog, line by line. A dialog takes the place of the input box. */
export function findDialog(screen: string): string[] | undefined {
  if (findInputBox(screen)) return undefined;
  const lines = bottomLines(screen, TALLEST_DIALOG);
  const bottom = lines.findLastIndex((line) => FRAME_BOTTOM.test(line));
  // A notice or two may follow it.
  if (bottom < 0 || bottom < lines.length - 3) return undefined;
  const top = lines.findLastIndex((line) => FRAME_TOP.test(line));
  const inside = lines
    .slice(top + 1, bottom)
    .map((line) => line.replace(/^[\s│╭╰─]+|[\s│╮╯─]+$/g, ''))
    .filter(Boolean);
  return inside.some((line) => DIALOG_CONTROLS.test(line)) ? inside : undefined;
}

export interface Choice {
  key: string;
  label: string;
}

/** The dialog's own list is the last that counts from 1; a plan or a command above it may hold others. */
export function choicesOf(dialog: string[]): Choice[] {
  const numbered = dialog.flatMap((line) => {
    const [, key, label = ''] = /^(?:● +)?(\d)\. +(.*)/.exec(line) ?? [];
    return key ? { key, label } : [];
  });
  return numbered.slice(numbered.findLastIndex(({ key }) => key === '1'));
}
