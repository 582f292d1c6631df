interface Cleanup {
  /** git's `--cleanup` mode. */
  mode: string;
  /** An editor was opened on the message. */
  edited: boolean;
  /** As with `commit -v`, which cuts at the scissors whatever the mode. */
  verbose?: boolean;
  /** What starts a comment line. */
  comment: string;
}

const SCISSORS = ' ------------------------ >8 ------------------------';
/** To git, unlike `trimEnd`, a byte-order mark or a no-break space is text. */
const TRAILING_BLANKS = /(?<![ \t\r])[ \t\r]+$/;

/** A commit message as git will store it. */
export function storedMessage(text: string, { mode, edited, verbose, comment }: Cleanup): string {
  let lines = text.split(/\r?\n/);
  const marker = comment === 'auto' ? guessComment(lines) : comment;
  const cut = lines.indexOf(marker + SCISSORS);
  if (cut >= 0 && (edited || verbose)) lines = lines.slice(0, cut);
  if (mode === 'verbatim') return lines.join('\n');
  if (mode === 'strip' || (mode === 'default' && edited))
    lines = lines.filter((line) => !line.startsWith(marker));
  return lines
    .map((line) => line.replace(TRAILING_BLANKS, ''))
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^\n+|\n+$/g, '');
}

/** With `core.commentChar=auto`, git picks a character and ends the file with comments that use it. */
function guessComment(lines: string[]): string {
  const sample = lines.find((line) => line.endsWith(SCISSORS)) ?? lines.findLast(Boolean);
  return /^[#;@!$%^&|:]/.exec(sample ?? '')?.[0] ?? '#';
}
