import { once } from 'node:events';
import { basename, extname } from 'node:path';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { Misuse } from '../../errors.ts';
import { caller } from '../../host/caller.ts';
import { shipped } from '../../host/installation.ts';

export type Token = 'keyword' | 'string' | 'literal' | 'name' | 'comment';
/** Part of one line. */
export type Span = [start: number, end: number, token: Token];

const LARGEST = 512 * 1024;
/** Some grammars take without end over some text. */
const PATIENCE_MS = 5000;
const TOKENS: [RegExp, Token | undefined][] = [
  [/^(keyword|name|selector-tag|meta|bullet|doctag)/, 'keyword'],
  [/^(string|regexp|code|link)/, 'string'],
  [/^(number|literal|built_in|type|symbol)/, 'literal'],
  [/^(title|section|attr|selector-)/, 'name'],
  [/^(comment|quote)/, 'comment'],
  [/^subst/, undefined],
];

/** The spans of each line, from highlight.js's HTML. */
function spansIn(html: string): Span[][] {
  const lines: Span[][] = [[]];
  const open: (Token | undefined)[] = [];
  let at = 0;
  for (const [part, scope] of html.matchAll(/<span class="(?:hljs-)?([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    const token = open.at(-1);
    if (scope !== undefined) open.push((TOKENS.find(([pattern]) => pattern.test(scope)) ?? [0, token])[1]);
    else if (part === '</span>') open.pop();
    else if (part === '\n') {
      lines.push([]);
      at = 0;
    } else {
      const end = at + part.replace(/&[#\w]+;/g, '.').length;
      if (token) lines.at(-1)?.push([at, end, token]);
      at = end;
    }
  }
  return lines;
}

export async function answerScreen(): Promise<void> {
  if (isMainThread) throw new Misuse('Only the review screen runs this.');
  const { HighlightJS: highlighter } = (await import('highlight.js/lib/common')) as unknown as {
    HighlightJS: typeof import('highlight.js').default;
  };
  parentPort?.on('message', ({ path, texts }: { path: string; texts: string[] }) => {
    const language = [extname(path).slice(1), basename(path)].find((name) => highlighter.getLanguage(name));
    parentPort?.postMessage(
      texts.map((text) =>
        language ? spansIn(highlighter.highlight(text, { language, ignoreIllegals: true }).value) : [],
      ),
    );
  });
}

/** Works in a thread, so that no key waits for it. */
export class Highlighter {
  private worker: Worker | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  /** For each text, the spans of each line. None for a language that it does not know. */
  spansOf(path: string, texts: string[]): Promise<Span[][][]> {
    if (texts.some(({ length }) => length > LARGEST)) return Promise.resolve([]);
    const answer = this.queue.then(async () => {
      this.worker ??= new Worker(shipped('bin', 'ad.cjs'), {
        argv: ['syntax-thread'],
        env: caller().env,
        resourceLimits: { maxYoungGenerationSizeMb: 3 },
      });
      this.worker.unref();
      this.worker.postMessage({ path, texts });
      const [spans] = await once(this.worker, 'message', { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(
        () => {
          this.close();
          return [[]];
        },
      );
      return spans;
    });
    this.queue = answer;
    return answer;
  }

  close(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }
}
