import { once } from 'node:events';
import { emitKeypressEvents, type Interface, type Key as ReadlineKey } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { plain } from '../text/plain.ts';
import type { Key } from './keys.ts';

/** The alternate screen, with no cursor, no line wrap, and pastes marked as such. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
const LEAVE = '\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';
/** How long Esc waits to see whether it starts a longer sequence. */
const ESCAPE_MS = 25;
const TYPED_AHEAD_MS = 50;

export interface Screen {
  /** Rewrites only the lines that changed, so nothing flickers. */
  show(lines: string[]): void;
  close(): void;
}

export function openScreen(onKey: (key: Key) => void, onResize: () => void): Screen {
  const { stdin, stdout } = process;
  let shown: string[] = [];
  let pasted: string | undefined;
  const keypress = (typed: string | undefined, { name = '', ctrl, meta, shift }: ReadlineKey) => {
    if (name === 'paste-start') pasted = '';
    else if (name === 'paste-end') {
      onKey({ name: 'paste', text: plain((pasted ?? '').replace(/[\r\n\t]+/g, ' ')) });
      pasted = undefined;
    } else if (pasted !== undefined) pasted += typed ?? '';
    else onKey({ name, ctrl, shift, text: ctrl || meta ? '' : plain(typed ?? '').replace(/[\n\t]/g, '') });
  };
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
  stdin.setRawMode(true).on('keypress', keypress).resume();
  stdout.on('resize', resize).write(ENTER);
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

/** Lets the user read what a command has printed. */
export async function waitForKey(): Promise<void> {
  // Keys that were pressed meanwhile are dropped, or they would hide it unread.
  process.stdin.setRawMode(true).resume();
  await sleep(TYPED_AHEAD_MS);
  process.stdout.write('\nPress any key to go back.');
  await once(process.stdin, 'data');
  process.stdin.setRawMode(false).pause();
  process.stdout.write('\r\x1b[2K');
}
