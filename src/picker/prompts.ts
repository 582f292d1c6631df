import type { Prompts } from '../app/context.ts';
import { Cancelled } from '../errors.ts';
import type { Colours } from '../text/colours.ts';
import { clip, fit, widthOf, wrap } from '../text/columns.ts';
import { oneLine, plain } from '../text/plain.ts';
import { Drafts } from './drafts.ts';
import type { Size } from './layout.ts';
import { LineEditor } from './line-editor.ts';
import { REACTION_MS } from './seen.ts';
import type { Key } from './terminal.ts';

type Choice = Parameters<Prompts['choose']>[1][number];

interface Choosing {
  kind: 'choose';
  choices: Choice[];
  cursor: number;
  /** There only where several may be chosen. */
  ticked?: Set<string>;
}

interface Typing {
  kind: 'text';
  editor: LineEditor;
  hasLines?: boolean;
  /** Under this name, what is typed is kept until it has been of use. */
  draft?: string;
}

/** A question at the foot of the picker. */
export type Prompt = ({ kind: 'confirm' } | Choosing | Typing) & { question: string };

interface Waiting {
  prompt: Prompt;
  /** No key asked for it, so one that is pressed just as it comes was meant for something else. */
  isSudden: boolean;
  shownAt?: number;
  answer: Promise<string | undefined>;
  settle(answer: string | undefined): void;
}

const TEXT_LINES = 8;

/** The questions that wait for the user, one at a time. */
export class PromptQueue {
  readonly drafts = new Drafts();
  private readonly waiting: Waiting[] = [];
  private isClosed = false;

  constructor(private readonly onChange: () => void) {}

  get current(): Prompt | undefined {
    return this.waiting[0]?.prompt;
  }

  /** These throw `Cancelled` if the user backs out. */
  async confirm(question: string): Promise<void> {
    await this.require({ kind: 'confirm', question });
  }

  /** Several values come with commas between them. */
  choose(
    question: string,
    choices: Choice[],
    { first = '', ticked }: { first?: string; ticked?: string[] } = {},
  ): Promise<string> {
    const cursor = Math.max(
      0,
      choices.findIndex(({ value }) => value === first),
    );
    return this.require({ kind: 'choose', question, choices, cursor, ticked: ticked && new Set(ticked) });
  }

  async text(
    question: string,
    { start = '', ...options }: Pick<Typing, 'hasLines' | 'draft'> & { start?: string } = {},
  ): Promise<string> {
    if (options.draft) await this.drafts.load();
    const editor = new LineEditor(this.drafts.get(options.draft ?? '') ?? start);
    return this.require({ kind: 'text', question, editor, ...options });
  }

  /** For work in the background. Several that ask the same are answered at once. */
  get sudden(): Prompts {
    return {
      confirm: async (question) => {
        const same = this.waiting.find(({ prompt }) => prompt.question === question);
        return (await (same?.answer ?? this.ask({ kind: 'confirm', question }, true))) !== undefined;
      },
      choose: (question, choices) => this.require({ kind: 'choose', question, choices, cursor: 0 }, true),
      text: (question) => this.require({ kind: 'text', question, editor: new LineEditor() }, true),
    };
  }

  /** `fits` is whether the whole question is on the screen. */
  press(key: Key, now: number, fits: boolean): void {
    const [first] = this.waiting;
    if (!first || (first.isSudden && now - (first.shownAt ?? now) < REACTION_MS)) return;
    const { prompt } = first;
    const isCancelled = key.name === 'escape' || (key.ctrl && key.name === 'c');
    const answer = isCancelled ? null : answerTo(prompt, key, fits);
    if (answer === undefined) return;
    if (prompt.kind === 'text' && prompt.draft) this.drafts.set(prompt.draft, prompt.editor.text);
    this.waiting.shift();
    first.settle(answer ?? undefined);
  }

  noteShown(now: number): void {
    if (this.waiting[0]) this.waiting[0].shownAt ??= now;
  }

  /** From now on, the answer is no. */
  close(): void {
    this.isClosed = true;
    for (const { settle } of this.waiting.splice(0)) settle(undefined);
  }

  private async require(prompt: Prompt, isSudden = false): Promise<string> {
    const answer = await this.ask(prompt, isSudden);
    if (answer === undefined) throw new Cancelled();
    return answer;
  }

  private async ask(prompt: Prompt, isSudden: boolean): Promise<string | undefined> {
    if (this.isClosed) return undefined;
    let settle: Waiting['settle'] = () => {};
    const answer = new Promise<string | undefined>((resolve) => {
      settle = resolve;
    });
    // What a key asks goes before what has been waiting behind its last question.
    this.waiting[isSudden ? 'push' : 'unshift']({ prompt, isSudden, answer, settle });
    this.onChange();
    return answer;
  }
}

/** Null for no, and nothing while the prompt stays open. */
function answerTo(prompt: Prompt, key: Key, fits: boolean): string | null | undefined {
  const isEnter =
    (key.name === 'return' && !key.meta) ||
    (key.name === 'enter' && !('hasLines' in prompt && prompt.hasLines));
  if (prompt.kind === 'confirm') return key.name === 'y' && !key.ctrl && fits ? 'y' : null;
  if (prompt.kind === 'text') return isEnter ? prompt.editor.text : void prompt.editor.press(key, prompt);

  const { choices, ticked } = prompt;
  const step = { up: -1, k: -1, down: 1, j: 1, tab: key.shift ? -1 : 1 }[key.name] ?? 0;
  const numbered = /^[1-9]$/.test(key.name) && choices[Number(key.name) - 1];
  prompt.cursor = numbered
    ? choices.indexOf(numbered)
    : (prompt.cursor + step + choices.length) % choices.length;
  const { value = '' } = choices[prompt.cursor] ?? {};
  if (!ticked) return isEnter || numbered ? value : undefined;
  if ((numbered || key.name === 'space') && !ticked.delete(value)) ticked.add(value);
  return isEnter ? [...ticked].sort().join(',') || value : undefined;
}

function questionLines(question: string, width: number): string[] {
  return plain(question)
    .replaceAll('\t', '  ')
    .split('\n')
    .flatMap((line) => wrap(line, width));
}

export function fitsIn({ question }: Prompt, { width, height }: Size): boolean {
  return questionLines(`${question} y/N`, width - 2).length <= height;
}

export function drawPrompt(prompt: Prompt, size: Size, colours: Colours): string[] {
  const [width, { height }] = [Math.max(4, size.width - 2), size];
  const indented = (lines: string[]) => lines.map((line) => ` ${line}`);
  const asked = (text: string, most: number) =>
    questionLines(text, width).slice(0, Math.max(0, most)).map(colours.bold);
  if (prompt.kind === 'confirm')
    return indented(
      fitsIn(prompt, size)
        ? asked(`${prompt.question} y/N`, height)
        : [...asked(prompt.question, height - 1), colours.red('Too long to answer here. Any key says no.')],
    );

  const question = asked(prompt.question, height >> 1);
  const room = Math.max(1, height - question.length - 2);
  const [body, keys] =
    prompt.kind === 'choose'
      ? [
          choiceLines(prompt, { width, height: room }, colours),
          prompt.ticked ? ['Space ticks', 'Enter done'] : ['↑↓ 1-9', 'Enter chooses'],
        ]
      : [
          prompt.editor.draw(width, Math.min(TEXT_LINES, room), colours),
          ['Enter done', ...(prompt.hasLines ? ['Ctrl-J new line', 'Ctrl-G editor'] : [])],
        ];
  const hints = colours.dim(joinHints(keys, 'Esc cancel', width));
  return [colours.dim('─'.repeat(size.width)), ...indented([...question, ...body, hints])];
}

function choiceLines(
  { choices, cursor, ticked }: Choosing,
  { width, height }: Size,
  colours: Colours,
): string[] {
  const top = Math.max(0, Math.min(cursor - (height >> 1), choices.length - height));
  const widest = Math.min(width >> 1, Math.max(...choices.map(({ label }) => widthOf(oneLine(label)))));
  const lines = choices.map(({ value, label, hint }, at) => {
    const box = ticked ? `[${ticked.has(value) ? 'x' : ' '}] ` : '';
    const start = `${at === cursor ? '>' : ' '} ${at < 9 ? `${at + 1}.` : '  '} ${box}${oneLine(label).padEnd(widest)}  `;
    const rest = oneLine(hint ?? '');
    return at === cursor ? colours.inverse(fit(start + rest, width)) : clip(start + colours.dim(rest), width);
  });
  return lines.slice(top, top + height);
}

/** As many as fit, dropped from the end, and always the last word. */
export function joinHints(hints: string[], last: string, width: number): string {
  const line = [...hints, last].join(' · ');
  return hints.length > 1 && widthOf(line) > width ? joinHints(hints.slice(0, -1), last, width) : line;
}
