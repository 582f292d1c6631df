import { EventEmitter } from 'node:events';
import { emitKeypressEvents, type Interface, type Key as ReadlineKey } from 'node:readline';
import { plain } from '../text/plain.ts';

/** The alternate screen, with no cursor, no line wrap, and pastes marked as such. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
const LEAVE = '\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';
/** Presses, drags and the wheel. */
const [MOUSE_ON, MOUSE_OFF] = ['\x1b[?1002h\x1b[?1006h', '\x1b[?1006l\x1b[?1002l'];
const ASK_BACKGROUND = '\x1b]11;?\x1b\\';
// biome-ignore lint/suspicious/noControlCharactersInRegex: what a terminal says of its mouse and its colour
const REPORT = /(\x1b\[<[\d;]+[Mm]|\x1b\]11;[^\x07\x1b]*(?:\x07|\x1b\\))/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: the start of either
const PART_OF_REPORT = /(?:\x1b\[<[\d;]*|\x1b\]11;[\w:/]*\x1b?)$/;
/** How long Esc waits to see whether it starts a longer sequence. */
const ESCAPE_MS = 25;

export interface Key {
  /** `up`, `return`, `escape`, a letter, and so on; `paste` for pasted text. */
  name: string;
  /** What it types, if anything, on one line. */
  text: string;
  /** Pasted text with its line breaks. */
  lines?: string;
  ctrl?: boolean;
  meta?: boolean;
  shift?: boolean;
}

/** Columns and lines count from 0. */
export interface Mouse {
  action: 'press' | 'drag' | 'up' | 'down';
  column: number;
  line: number;
}

interface Extras {
  onMouse?(mouse: Mouse): void;
  /** Called if the terminal tells its colour, which not all do. */
  onBackground?(background: 'light' | 'dark'): void;
}

const BUTTONS: Record<number, Mouse['action']> = { 0: 'press', 32: 'drag', 64: 'up', 65: 'down' };

function readReport(report: string, { onMouse, onBackground }: Extras): void {
  const [button = -1, column = 0, line = 0] = /<(.*)M/.exec(report)?.[1]?.split(';').map(Number) ?? [];
  const action = BUTTONS[button];
  if (action) onMouse?.({ action, column: column - 1, line: line - 1 });
  const [red, green = 0] =
    report.match(/(?<=[:/])[\da-f]{2}/gi)?.map((hex) => Number.parseInt(hex, 16)) ?? [];
  if (red !== undefined) onBackground?.(red + 2 * green > 3 * 128 ? 'light' : 'dark');
}

export interface Screen {
  /** Rewrites only the lines that changed, so nothing flickers. */
  show(lines: string[]): void;
  close(): void;
}

export function openScreen(onKey: (key: Key) => void, onResize: () => void, extras: Extras = {}): Screen {
  const { stdin, stdout } = process;
  let shown: string[] = [];
  let pasted: string | undefined;
  const keypress = (typed: string | undefined, { name = '', ctrl, meta, shift }: ReadlineKey) => {
    if (name === 'paste-start') pasted = '';
    else if (name === 'paste-end') {
      const lines = plain((pasted ?? '').replace(/\r\n?/g, '\n'));
      onKey({ name: 'paste', text: lines.replace(/[\n\t]+/g, ' '), lines });
      pasted = undefined;
    } else if (pasted !== undefined) pasted += typed ?? '';
    else
      onKey({ name, ctrl, meta, shift, text: ctrl || meta ? '' : plain(typed ?? '').replace(/[\n\t]/g, '') });
  };
  // Node would take a report for a run of keys.
  const keys = new EventEmitter();
  let held = '';
  const receive = (chunk: string) => {
    const text = held + chunk;
    held = PART_OF_REPORT.exec(text)?.[0] ?? '';
    for (const [index, part] of text
      .slice(0, text.length - held.length)
      .split(REPORT)
      .entries()) {
      if (index % 2) readReport(part, extras);
      else if (part) keys.emit('data', part);
    }
  };
  const resize = () => {
    shown = [];
    onResize();
  };
  const close = () => {
    process.off('exit', close);
    stdout.off('resize', resize).write(`${extras.onMouse ? MOUSE_OFF : ''}${LEAVE}`);
    keys.off('keypress', keypress);
    stdin.off('data', receive).setRawMode(false).pause();
  };

  emitKeypressEvents(keys as typeof stdin, { escapeCodeTimeout: ESCAPE_MS } as unknown as Interface);
  keys.on('keypress', keypress);
  stdin.setRawMode(true).setEncoding('utf8').on('data', receive).resume();
  stdout
    .on('resize', resize)
    .write(`${ENTER}${extras.onMouse ? MOUSE_ON : ''}${extras.onBackground ? ASK_BACKGROUND : ''}`);
  process.on('exit', close);

  return {
    show(lines) {
      const changes = lines.map((line, index) =>
        line === shown[index] ? '' : `\x1b[${index + 1}H\x1b[2K${line}\x1b[0m`,
      );
      shown = lines;
      stdout.write(changes.join(''));
    },
    close,
  };
}
