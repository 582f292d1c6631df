const OPENING = /^([ \t>]*(?:(?:[-*+]|\d+[.)]) +)?)(`{3,}|~{3,})[ \t]*([^\s`]*)[^`]*$/;

interface Block {
  source: string;
  /** The last line of prose since the fence before. */
  before: string;
}

/** The closed Mermaid fences of some Markdown. One that is quoted inside another fence is an example. */
export function mermaidBlocks(markdown: string): Block[] {
  const blocks: Block[] = [];
  let before = '';
  let open: { margin: RegExp; closing: RegExp; isMermaid: boolean; lines: string[] } | undefined;
  for (const line of markdown.split('\n')) {
    if (!open) {
      const [, margin = '', fence, language = ''] = OPENING.exec(line) ?? [];
      if (!fence) {
        before = line.trim() || before;
        continue;
      }
      open = {
        margin: new RegExp(`^[ \\t>]{0,${margin.length}}`),
        closing: new RegExp(`^[ \\t>]*${fence}+\\s*$`),
        isMermaid: language.toLowerCase() === 'mermaid',
        lines: [],
      };
    } else if (open.closing.test(line)) {
      const source = open.lines.join('\n').trim();
      if (open.isMermaid && source) blocks.push({ source, before });
      before = '';
      open = undefined;
    } else open.lines.push(line.replace(open.margin, '').trimEnd());
  }
  return blocks;
}

/** The lines that say something: no front matter, directives, comments or blanks. */
export function linesOf(source: string): string[] {
  return source
    .replace(/^---\n.*?\n---\n/s, '')
    .replace(/%%\{.*?\}%%/gs, '')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('%%'));
}
