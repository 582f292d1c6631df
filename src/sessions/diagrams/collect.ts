import { oneLine, plain } from '../../text/plain.ts';
import { linesFrom } from '../transcripts/lines.ts';
import { entriesIn, type Transcript } from '../transcripts/open.ts';
import { linesOf, mermaidBlocks } from './blocks.ts';

export interface Diagram {
  number: number;
  kind: string;
  title: string;
  source: string;
}

const MARKS = ['mermaid', 'Mermaid', 'MERMAID'];
const TITLE_LIMIT = 60;

function kindOf(source: string): string {
  const word = /^[a-z]\w{0,29}/i.exec(linesOf(source)[0] ?? '')?.[0] ?? 'unknown';
  return word === 'graph' ? 'flowchart' : word.replace(/Diagram$/, '');
}

/** Its own title, else the line that introduces it, else its first statement. */
function titleOf(source: string, before: string): string {
  const own = /^[ \t]*(?:pie )?title:? +"?(.+?)"?$/m.exec(source)?.[1];
  const introduction = before.replace(/^[#>\s]+|\*\*|`/g, '');
  const [header = '', first = header] = linesOf(source);
  return oneLine(own || introduction.replace(/:$/, '') || first, TITLE_LIMIT);
}

/** The diagrams in a conversation's replies and plans, each where it first appears. */
export function diagramsIn({ path, reader }: Transcript): Diagram[] {
  const found = new Map<string, Diagram>();
  for (const { bytes } of linesFrom(path)) {
    if (!MARKS.some((mark) => bytes.includes(mark))) continue;
    for (const entry of entriesIn(bytes, reader)) {
      if (entry.type !== 'reply' && entry.type !== 'plan') continue;
      for (const { source, before } of mermaidBlocks(plain(entry.text))) {
        const kind = kindOf(source);
        // In these kinds, indentation is the structure.
        const key = /^(mindmap|kanban|tree)/.test(kind) ? source : source.replace(/\n\s+/g, '\n');
        if (found.has(key)) continue;
        found.set(key, { number: found.size + 1, kind, title: titleOf(source, before), source });
      }
    }
  }
  return [...found.values()];
}
