import { existsSync } from 'node:fs';
import { Lexer, type Token, type Tokens } from 'marked';
import { digest } from '../../store/digest.ts';
import { statePath } from '../../store/paths.ts';
import { writeAtomically } from '../../store/write.ts';

export interface ListItem {
  /** With all that is indented under it. */
  prompt: string;
  /** Its first line, without markup. */
  title: string;
  isDone: boolean;
  /** The same for as long as its title is, wherever it moves and whatever is written under it. */
  key: string;
}

const FRONT_MATTER = /^---\n(?=\w+:)[\s\S]*?\n---\n/;
/** Markdown wants exactly one character in the box, and people type it otherwise. */
const LOOSE_BOX = /^\[\s*([xX✓✔-]?)\s*\](?:\s+|$)/;

const indentOf = (raw: string): number => /^\n*([ \t]*)/.exec(raw)?.[1]?.replaceAll('\t', '    ').length ?? 0;

/** The outermost items of every list in a Markdown text. `source` tells one list from another. */
export function itemsIn(markdown: string, source: string): ListItem[] {
  const found: { text: string; isTicked: boolean; indent: number }[] = [];
  let last: (typeof found)[number] | undefined;
  // Markdown asks for more indentation than people give what they mean to be part of an item.
  const belongs = (raw: string) => {
    if (!last || indentOf(raw) <= last.indent) return false;
    last.text += `\n${raw.trimEnd().replace(new RegExp(`^[ \\t]{1,${indentOf(raw)}}`, 'gm'), '')}`;
    return true;
  };
  for (const token of Lexer.lex(markdown.replace(FRONT_MATTER, ''))) {
    if (token.type === 'list') {
      for (const { raw, text, checked = false } of (token as Tokens.List).items) {
        if (belongs(raw)) continue;
        last = { text, isTicked: checked, indent: indentOf(raw) };
        found.push(last);
      }
    } else if (token.type !== 'space' && !belongs(token.raw)) last = undefined;
  }

  const uses = new Map<string, number>();
  return found.flatMap(({ text, isTicked }) => {
    const prompt = text.replace(LOOSE_BOX, '').trim();
    const inline = Lexer.lexInline(prompt.split('\n', 1)[0] ?? '');
    const title = wordsOf(inline).trim();
    const same = title.toLowerCase().replace(/\s+/g, ' ');
    uses.set(same, (uses.get(same) ?? 0) + 1);
    const isDone = isTicked || Boolean(LOOSE_BOX.exec(text)?.[1]) || inline[0]?.type === 'del';
    return title ? { prompt, title, isDone, key: digest(source, same, String(uses.get(same))) } : [];
  });
}

function wordsOf(tokens: Token[]): string {
  const wordsIn = (token: Token) => {
    if ('tokens' in token && token.tokens) return wordsOf(token.tokens);
    return token.type === 'html' && token.raw.startsWith('<!--') ? '' : 'text' in token ? token.text : '';
  };
  return tokens.map(wordsIn).join('');
}

const markPath = (key: string): string => statePath('listed', key);

/** It stays so after its task has landed or gone. */
export function wasQueued(key: string): boolean {
  return existsSync(markPath(key));
}

export function noteQueued(key: string): void {
  writeAtomically(markPath(key), '', { fsync: false });
}
