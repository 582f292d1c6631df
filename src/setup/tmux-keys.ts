import { keysOf, wire } from '../board/servers.ts';
import { editUserSettings } from '../config/edit.ts';
import { loadUserSettings, overlay } from '../config/load.ts';
import type { Settings } from '../config/schema.ts';
import { homeWord } from '../host/home.ts';
import { statePath } from '../store/paths.ts';
import type { Warn } from '../store/read.ts';
import { hasWiring, type Keys, prefixBindings } from '../tmux/wiring.ts';
import type { Change } from './changes.ts';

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
        addKeys(moves);
        if (await hasWiring(socket)) await wire(socket, loadUserSettings(warn));
      },
    },
    // Settings outlive an uninstall.
    takeBack: { actions: [], run: async () => {} },
  };
}

function addKeys(moves: { command: string; key: string; line: string }[]): void {
  const lines = moves.map(({ line }) => line);
  const keys = Object.fromEntries(moves.map(({ command, key }) => [command, key]));
  editUserSettings({
    rewrite(bytes, lineBreak) {
      const added = lines.map((line) => line + lineBreak).join('');
      return TABLE.test(bytes)
        ? bytes.replace(TABLE, `$&${added}`)
        : `${bytes}[tmux.keys]${lineBreak}${added}`;
    },
    wanted: (before) => overlay(before, { tmux: { keys } }) as Settings,
    hint: `Put this among its tmux.keys yourself: ${lines.join(', ')}`,
  });
}
