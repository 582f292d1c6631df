/** tmux ends a command at an argument's trailing semicolon. */
export function asArgument(text: string): string {
  return text.endsWith(';') ? `${text.slice(0, -1)}\\;` : text;
}

/** For arguments that tmux expands as a format, where `#(…)` would run. Runs before `[` are not expanded. */
export function asFormat(text: string): string {
  return text.replace(/#+(\[?)/g, (run, bracket: string) => (bracket ? run : run + run));
}

/** For an option's value that the status line draws, where `#[…]` would be a style. */
export function asStatusText(text: string): string {
  return text.replaceAll('#', '##');
}

/** A message is expanded as a time, then as a format, and then drawn as the status line is. */
export function asMessage(text: string): string {
  return asFormat(asStatusText(text)).replaceAll('%', '%%');
}

/** One word of a command that tmux parses itself, such as a key binding's. */
export function asCommandWord(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Parts the fields of a format. tmux 3.4 and 3.5 print any other control character but a newline in octal. */
export const FIELD = '\t';

/** The format for a value that someone else has chosen, and that must not pass for several fields or rows. */
export function asField(variable: string): string {
  return `#{s/[${FIELD}\n]/ /:${variable}}`;
}
