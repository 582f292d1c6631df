import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import type { Key } from './terminal.ts';

/** Stands for a line break, which would end readline's line. */
const BREAK = '↵';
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

  press({ name, text, ctrl, meta }: Key): void {
    if (text) this.insert(text);
    else if (EDITING[ctrl ? 'ctrl' : meta ? 'meta' : 'plain'].test(name))
      this.readline.write(null, { name, ctrl, meta });
  }
}
