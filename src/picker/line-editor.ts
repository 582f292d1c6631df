import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import type { Colours } from '../text/colours.ts';
import { wrap } from '../text/columns.ts';
import { spelledOut } from '../text/spelled.ts';
import type { Key } from './terminal.ts';

/** Stands for a line break, which would end readline's line. */
const BREAK = '↵';
/** Stands for the cursor while the text is wrapped. It is of private use, and one column wide. */
const CURSOR = '\uf8f0';
/** Others would end or suspend the process. */
const EDITING = {
  plain: /^(left|right|home|end|backspace|delete)$/,
  ctrl: /^(left|right|[abefhkuwy])$/,
  meta: /^(backspace|[bdf])$/,
};

/** Text being typed, with a shell's keys for editing it. */
export class LineEditor {
  private readonly readline = createInterface({ input: new PassThrough(), terminal: true, historySize: 0 });

  constructor(text = '') {
    this.insert(text);
  }

  get text(): string {
    return this.readline.line.replaceAll(BREAK, '\n');
  }

  get cursor(): number {
    return this.readline.cursor;
  }

  insert(text: string): void {
    if (text) this.readline.write(text.replaceAll('\t', '    ').replace(/[\n\u2028\u2029]/g, BREAK));
  }

  replace(text: string): void {
    for (const name of ['u', 'k']) this.readline.write(null, { name, ctrl: true });
    this.insert(text);
  }

  /** With `hasLines`, Ctrl-J and Alt-Enter break the line, and so does a paste. */
  press({ name, text, lines, ctrl, meta }: Key, { hasLines = false } = {}): void {
    if (hasLines && (name === 'enter' || (name === 'return' && meta))) this.insert('\n');
    else if (text || lines) this.insert((hasLines && lines) || text);
    else if (name === 'up' || name === 'down') this.toLine(name === 'up' ? -1 : 1);
    else if (EDITING[ctrl ? 'ctrl' : meta ? 'meta' : 'plain'].test(name))
      this.readline.write(null, { name, ctrl, meta });
  }

  /** At most `height` lines, with the cursor among them. */
  draw(width: number, height: number, colours: Colours, label = ''): string[] {
    const { text, cursor } = this;
    const typed = `${label}${text.slice(0, cursor)}${CURSOR}${text.slice(cursor)}`;
    const lines = typed.split('\n').flatMap((line) => wrap(spelledOut(line), width));
    const last = Math.max(lines.findIndex((line) => line.includes(CURSOR)) + 1, height);
    const onNext = (_: string, next: string) =>
      colours.isColorSupported && next ? colours.inverse(next) : `█${next}`;
    return lines
      .slice(last - height, last)
      .map((line) => line.replace(new RegExp(`${CURSOR}(.?)`, 'u'), onNext));
  }

  private toLine(direction: number): void {
    const lines = this.text.split('\n');
    const before = this.text.slice(0, this.cursor).split('\n');
    const at = before.length - 1 + direction;
    if (lines[at] === undefined) return;
    const start = lines.slice(0, at).reduce((sum, line) => sum + line.length + 1, 0);
    const wanted = start + Math.min(before.at(-1)?.length ?? 0, lines[at].length);
    while ((wanted - this.cursor) * direction > 0)
      this.readline.write(null, { name: direction < 0 ? 'left' : 'right' });
  }
}
