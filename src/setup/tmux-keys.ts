import { appendFileSync } from 'node:fs';
import { keysOf, wire } from '../board/servers.ts';
import { loadUserSettings } from '../config/load.ts';
import { parseSettings } from '../config/parse.ts';
import { Failure } from '../errors.ts';
import { asText, readBytes, rewriteBytes } from '../host/bytes.ts';
import { homeWord } from '../host/home.ts';
import { statePath } from '../store/paths.ts';
import type { Warn } from '../store/read.ts';
import { hasWiring, type Keys, prefixBindings } from '../tmux/wiring.ts';
import type { Change } from './changes.ts';
import { requireWritable } from './writable.ts';

/** tmux binds none of these by itself. */
const SPARE: Record<keyof Keys, string[]> = {
  pick: ['g', 'v', 'e', 'u', 'y', 'b', 'M-a', 'M-g'],
  next: ['G', 'V', 'N', 'B', 'Y', 'M-A', 'M-G'],
};
const TABLE = /^[ \t]*\[tmux\.keys\].*\n/m;

/** A free key for each default one that the user has bound. A key that they chose themselves is left to them. */
export async function keysChange(socket: string, warn: Warn): Promise<Change | undefined> {
  const settings = loadUserSettings(warn);
  const wanted = keysOf(settings);
  const theirs = (await prefixBindings(socket)).flatMap(({ key, ours }) => (ours ? [] : key));
  const isFree = (key: string) => !theirs.includes(key) && !Object.values(wanted).includes(key);
  const moves = (['pick', 'next'] as const).flatMap((command) => {
    const isTaken = theirs.includes(wanted[command]) && settings.tmux?.keys?.[command] === undefined;
    const key = isTaken && SPARE[command].find(isFree);
    return key ? { command, key, line: `${command} = "${key}"` } : [];
  });
  if (moves.length === 0) return undefined;

  const path = statePath('settings.toml');
  return {
    id: 'tmux-keys',
    title: 'A free key, in place of one that you have bound',
    path,
    status: 'missing',
    apply: {
      actions: moves.map(
        ({ command, key, line }) =>
          `Use prefix ${key} for "ad ${command}", since prefix ${wanted[command]} is yours. Add to [tmux.keys] in ${homeWord(path)}: ${line}`,
      ),
      async run() {
        addKeys(path, moves.map(({ line }) => `${line}\n`).join(''));
        if (await hasWiring(socket)) await wire(socket, loadUserSettings(warn));
      },
    },
    // Settings outlive an uninstall.
    takeBack: { actions: [], run: async () => {} },
  };
}

function addKeys(path: string, lines: string): void {
  const hint = `Put this among its tmux.keys yourself: ${lines.trim().replaceAll('\n', ', ')}`;
  requireWritable(path, hint);
  const before = (readBytes(path) ?? '').replace(/[^\n]$/, '$&\n');
  const after = TABLE.test(before) ? before.replace(TABLE, `$&${lines}`) : `${before}[tmux.keys]\n${lines}`;
  try {
    parseSettings(asText(after), path, () => {});
  } catch (cause) {
    throw new Failure(`${path} has its keys in a form that cannot be added to.`, { hint, cause });
  }
  appendFileSync(path, '');
  rewriteBytes(path, after);
}
