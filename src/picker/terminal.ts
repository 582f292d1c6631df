import { emitKeypressEvents, type Interface, type Key as ReadlineKey } from 'node:readline';
import { plain } from '../text/plain.ts';
import type { Key } from './state.ts';

/** The alternate screen, with no cursor and no line wrap. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l';
const LEAVE = '\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l';
/** How long Esc waits to see whether it starts a longer sequence. */
const ESCAPE_MS = 25;
const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

export interface Screen {
  /** Rewrites only the lines that changed, so nothing flickers. */
  show(lines: string[]): void;
  close(): void;
}

export function openScreen(onKey: (key: Key) => void, onResize: () => void): Screen {
  const { stdin, stdout } = process;
  let shown: string[] = [];
  const keypress = (text: string | undefined, { name = '', ctrl = false, meta = false }: ReadlineKey) =>
    onKey({ name, ctrl, text: ctrl || meta ? '' : plain(text ?? '').replace(/[\n\t]/g, '') });
  const resize = () => {
    shown = [];
    onResize();
  };
  const close = () => {
    process.off('exit', close);
    stdout.off('resize', resize).write(LEAVE);
    stdin.off('keypress', keypress).setRawMode(false).pause();
  };

  emitKeypressEvents(stdin, { escapeCodeTimeout: ESCAPE_MS } as unknown as Interface);
  stdin.setRawMode(true).on('keypress', keypress);
  stdout.on('resize', resize).write(ENTER);
  process.on('exit', close);
  for (const [name, code] of Object.entries(SIGNALS)) process.once(name, () => process.exit(code));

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
