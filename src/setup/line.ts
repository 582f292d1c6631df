import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { rememberOriginal, restoreOriginal } from '../config/install-manifest.ts';
import { asBytes, asText, linesOf, readBytes, rewriteBytes } from '../host/bytes.ts';
import { homeWord } from '../host/home.ts';
import { requireWritable } from '../host/writable.ts';
import type { Change, SetupState, Subject } from './changes.ts';
import { renewal } from './copies.ts';

/** It also keeps a carriage return out of the command. */
const MARK = '# Added by ad setup';
const MARKED = new RegExp(`${MARK}( #\\S+)?\\s*$`);

interface ConfigLine {
  command: string;
  /** A word for the end of the line, after our mark. */
  tag?: string;
  /** Where the file ends for our purpose, if something else follows. */
  end?: RegExp;
  /** Lines that would undo ours if they came after it. */
  follows?: RegExp;
  /** What the manual once told people to add for the same purpose. */
  earlier?: string;
  /** Whether what the line loads is there, and is this installation's. */
  isBacked: boolean;
}

/** One line at the end of a configuration file. */
export function lineChange(subject: Subject, line: ConfigLine): Change {
  const { id, path } = subject;
  const wanted = [line.command, MARK, line.tag].filter(Boolean).join(' ');
  const isOurs = (bytes: string) => MARKED.test(bytes) || bytes.trim() === line.earlier;
  const read = () => linesOf(readBytes(path) ?? '');
  const withoutOurs = () =>
    read()
      .filter((each) => !isOurs(each))
      .join('');

  const lines = read();
  const found = lines.filter(isOurs).map((bytes) => asText(bytes).trim());
  const isUndone = lines
    .slice(lines.findIndex(isOurs) + 1)
    .some((each) => !/^\s*#/.test(each) && line.follows?.test(each));
  const isRight = found.length === 1 && found[0] === wanted && !isUndone;
  // A line that the user has commented out is switched off on purpose.
  const isSwitchedOff = found.length > 0 && found.every((each) => each.startsWith('#'));
  const removals = found.map((each) => `Remove from ${homeWord(path)}: ${each}`);

  function status(): SetupState {
    if (found.length === 0) return 'missing';
    if (isSwitchedOff) return 'by-hand';
    return isRight && line.isBacked ? 'in-place' : 'outdated';
  }

  return {
    ...subject,
    status: status(),
    apply: {
      actions: isRight ? [renewal()] : [...removals, `Add to the end of ${homeWord(path)}: ${wanted}`],
      async run() {
        if (isRight) return;
        requireWritable(path, `Make this the last line of whatever it comes from: ${wanted}`);
        rememberOriginal(id, path);
        if (found.length > 0) rewriteBytes(path, withoutOurs());
        add(path, asBytes(wanted), line.end);
      },
    },
    takeBack: {
      actions: removals,
      async run() {
        requireWritable(path, `Remove the line that ends in "${MARK}" from whatever it comes from.`);
        // One configuration file is often a link to another, whose turn may have come first.
        if (read().some(isOurs)) rewriteBytes(path, withoutOurs());
        restoreOriginal(path);
      },
    },
  };
}

function add(path: string, line: string, end: RegExp | undefined): void {
  const before = readBytes(path) ?? '';
  const ending = /\r?\n/.exec(before)?.[0] ?? '\n';
  const at = end ? before.search(end) : -1;
  if (at >= 0) {
    rewriteBytes(path, before.slice(0, at) + line + ending + before.slice(at));
    return;
  }
  const finish = before === '' || before.endsWith('\n') ? '' : ending;
  // A backslash at the very end would join our line to the user's last.
  const gap = /\\(\r?\n)?$/.test(before) ? ending : '';
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, finish + gap + line + ending, 'latin1');
}
