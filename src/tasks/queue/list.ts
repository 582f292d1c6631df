import { stripVTControlCharacters } from 'node:util';
import { Lexer, type Token, type Tokens } from 'marked';
import { namesIn } from '../../host/files.ts';
import { digest } from '../../store/digest.ts';
import { statePath } from '../../store/paths.ts';
import { writeAtomically } from '../../store/write.ts';

export interface ListItem {
  /** With all that is indented under it. */
  prompt: string;
  /** Its first line, without markup. */
  title: string;
  isDone: boolean;
  /** It is done, and yet has open boxes under it. */
  hasOpenParts: boolean;
  /** It is struck through, and words follow, which may say why or may be what to do instead. */
  mayBeCorrected: boolean;
  /** Up to its dot, it is the same for as long as its title is. The rest tells it from its namesakes. */
  key: string;
}

const FRONT_MATTER = /^---\n(?=\w+:)[\s\S]*?\n---\n/;
/** Markdown wants exactly one character in the box, and people type it otherwise. */
const LOOSE_BOX = /^\[\s*([xX✓✔-]?)\s*\](?![([:])\s*/;

/** As a word processor writes it, or with no blank or no bullet before the box. */
const LOOSE_BULLET = /^([ \t]*)(?:[•◦▪][ \t\u00a0]+|[-*]\u00a0|[-*]?(?=\[[ xX]?\]\s))/gm;

const INDENTED_ITEM = /^\s+([-*+]|\d+[.)]) /;

const indentOf = (raw: string): number => /^\n*([ \t]*)/.exec(raw)?.[1]?.replaceAll('\t', '    ').length ?? 0;

const withoutIndent = (raw: string): string => {
  const indent = /^\n*([ \t]*)/.exec(raw)?.[1] ?? '';
  return raw.trimEnd().replace(new RegExp(`^[ \\t]{0,${indent.length}}`, 'gm'), '');
};

/** The outermost items of every list in a Markdown text. `source` tells one list from another. */
export function itemsIn(markdown: string, source: string): ListItem[] {
  const found: { text: string; isTicked: boolean; hasBox: boolean; indent: number }[] = [];
  let last: (typeof found)[number] | undefined;
  // Markdown asks for more indentation than people give what they mean to be part of an item.
  const belongs = (raw: string, isAttached = false) => {
    if (!last || (indentOf(raw) <= last.indent && !isAttached)) return false;
    last.text += `\n${withoutIndent(raw)}`;
    return true;
  };
  const tokens = Lexer.lex(
    stripVTControlCharacters(markdown).replace(FRONT_MATTER, '').replace(LOOSE_BULLET, '$1- '),
  );
  for (const token of tokens) {
    // Markdown takes a list for code if it is indented far, as people do under a heading.
    if (!last && token.type === 'code' && INDENTED_ITEM.test(token.raw))
      tokens.splice(tokens.indexOf(token) + 1, 0, ...Lexer.lex(withoutIndent(token.raw)));
    else if (token.type === 'list') {
      for (const { raw, text, task, checked = false } of (token as Tokens.List).items) {
        // A box that is one blank further in than another is its neighbour, as on GitHub.
        const isNeighbour = task && last?.hasBox && indentOf(raw) <= last.indent + 1;
        if (!isNeighbour && belongs(raw)) continue;
        last = { text, isTicked: checked, hasBox: task, indent: indentOf(raw) };
        found.push(last);
      }
    } else if (token.type !== 'space') {
      const isCodeRightBelow = token.type === 'code' && tokens[tokens.indexOf(token) - 1]?.type === 'list';
      if (!belongs(token.raw, isCodeRightBelow)) last = undefined;
    }
  }

  const uses = new Map<string, number>();
  return found.flatMap(({ text, isTicked, hasBox }) => {
    const prompt = text.replace(LOOSE_BOX, '').trim();
    const inline = Lexer.lexInline(prompt.split('\n', 1)[0] ?? '');
    const title = wordsOf(inline).trim();
    const same = title
      .toLowerCase()
      .replace(/\s+/g, ' ')
      .replace(/[ .,:;!]+$/, '');
    uses.set(prompt, (uses.get(prompt) ?? 0) + 1);
    const isStruck = inline[0]?.type === 'del' || /^<(del|s|strike)>/i.test(prompt);
    const parts = prompt
      .split('\n')
      .slice(1)
      .filter((line) => line.trim());
    const isFinishedGroup =
      !hasBox && parts.length > 0 && parts.every((line) => /^\s*([-*+]|\d+[.)]) \[[xX]\]/.test(line));
    const isDone =
      isFinishedGroup || isTicked || Boolean(LOOSE_BOX.exec(text)?.[1]) || isStruck || title.startsWith('✅');
    const key = `${digest(source, same)}.${digest(prompt, String(uses.get(prompt)))}`;
    const hasOpenParts = isDone && /^\s*([-*+]|\d+[.)]) \[ ?\]/m.test(prompt);
    const mayBeCorrected = isStruck && !isTicked && inline[0]?.type === 'del' && /^\p{L}/u.test(title);
    return title || isStruck ? { prompt, title, isDone, hasOpenParts, mayBeCorrected, key } : [];
  });
}

function wordsOf(tokens: Token[]): string {
  const wordsIn = (token: Token) => {
    if (token.type === 'del') return '';
    if ('tokens' in token && token.tokens) return wordsOf(token.tokens);
    return token.type === 'html' && token.raw.startsWith('<!--') ? '' : 'text' in token ? token.text : '';
  };
  return tokens.map(wordsIn).join('');
}

const markPath = (key: string): string => statePath('listed', key);

/** `fresh` have never been queued, even for a task that has gone. `edited` have, with other text under their first line. */
export function sortByHistory(items: ListItem[], queued: string[]): Record<'fresh' | 'edited', ListItem[]> {
  const keys = new Set(items.map(({ key }) => key));
  const marks = new Set([...namesIn(statePath('listed')), ...queued]);
  const titleOf = (key: string) => key.split('.')[0];
  const unmatched = [...marks].filter((key) => !keys.has(key)).map(titleOf);
  const sorted = { fresh: [] as ListItem[], edited: [] as ListItem[] };
  for (const item of items.filter(({ key }) => !marks.has(key))) {
    const at = unmatched.indexOf(titleOf(item.key));
    if (at >= 0) unmatched.splice(at, 1);
    if (!item.isDone) sorted[at < 0 ? 'fresh' : 'edited'].push(item);
  }
  return sorted;
}

export function noteQueued(key: string): void {
  writeAtomically(markPath(key), '', { fsync: false });
}
