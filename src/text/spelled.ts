const TAB_WIDTH = 4;
/** One joiner or selector after a letter that is not ASCII is part of ordinary writing, or of an emoji. */
const UNSEEN =
  /(?!(?<=[^\p{ASCII}\p{DI}]\ufe0f?)[\u200c\u200d]|(?<=[^\p{ASCII}\p{DI}])[\ufe0e\ufe0f])[\p{Cc}\p{DI}\p{Zl}\p{Zp}\ufff9-\ufffb]/gu;

/** A line of a file, with nothing left out: what would steer a terminal, or take no room, is spelled. */
export function spelledOut(line: string): string {
  if (/^[ -~]*$/.test(line)) return line;
  let grown = 0;
  return line.replace(UNSEEN, (character, at: number) => {
    const code = character.codePointAt(0) ?? 0;
    const picture =
      code < 32
        ? String.fromCharCode(0x2400 + code)
        : `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
    const shown = character === '\t' ? ' '.repeat(TAB_WIDTH - ((at + grown) % TAB_WIDTH)) : picture;
    grown += shown.length - character.length;
    return shown;
  });
}
