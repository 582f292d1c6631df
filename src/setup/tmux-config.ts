import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readBytes } from '../host/bytes.ts';
import { homeFolder } from '../host/caller.ts';
import { ifPresent, isWithin, realPath } from '../host/files.ts';
import { configHome, homeWord } from '../host/home.ts';
import { findProgram } from '../host/programs.ts';
import { launcherPath } from '../store/launcher.ts';
import { asCommandWord, asFormat } from '../tmux/escape.ts';
import { configFilesOf } from '../tmux/server.ts';
import type { Change, Subject } from './changes.ts';
import { hasLauncher } from './copies.ts';
import { lineChange } from './line.ts';
import type { Part } from './part.ts';

/** Oh my tmux! also runs its files through `cut -c3- | sh`. The shell skips what is above this line. */
const SCRIPT_BEGINS = /^(# .*do not remove the following line.*\n)?# EOF\s*$/m;
const OVERRIDES = '.local';

/** tmux reads each of these that exists, in this order. */
function configFiles(): string[] {
  const inHome = (path: string) => join(homeFolder(), path);
  return [...new Set([inHome('.tmux.conf'), configHome('tmux/tmux.conf'), inHome('.config/tmux/tmux.conf')])];
}

const isFile = (path: string): boolean => ifPresent(() => statSync(path))?.isFile() === true;

/** Its own file is not the user's to change. Theirs is the one beside it. */
function isOhMyTmux(path: string): boolean {
  const text = (isFile(path) && readBytes(path)) || '';
  return SCRIPT_BEGINS.test(text) && text.includes('_apply_configuration');
}

/** The file that is read last, so that no theme comes after our line. */
async function place(): Promise<string | undefined> {
  const usual = configFiles();
  const read = findProgram('tmux') ? await configFilesOf(undefined) : [];
  const namedByFlag = read.filter(
    (file) =>
      isWithin(realPath(file), realPath(homeFolder())) && !usual.map(realPath).includes(realPath(file)),
  );
  const files = [...usual, ...namedByFlag].filter(isFile);
  const last = files.at(-1);
  return last && isOhMyTmux(last) ? `${files.find(isOhMyTmux)}${OVERRIDES}` : (last ?? usual[0]);
}

function at(subject: Subject): Change {
  const script = `${homeWord(launcherPath())} tmux >/dev/null 2>&1 || true`;
  // In the background, so that tmux starts no slower.
  const command = `run-shell -b ${asCommandWord(asFormat(script))}`;
  const line = { command, earlier: 'run-shell "ad tmux >/dev/null 2>&1"', isBacked: hasLauncher() };
  const theme = subject.path.slice(0, -OVERRIDES.length);
  if (!subject.path.endsWith(OVERRIDES) || !isOhMyTmux(theme))
    return lineChange(subject, { ...line, follows: /status-right|^\s*(run|source)\b/, end: SCRIPT_BEGINS });

  // It reads the user's file before it sets status-right. Afterwards it reads a copy of the tagged `set` lines.
  const change = lineChange(subject, {
    ...line,
    command: `set -gqu @ad_none ; if -F '#{!=:#{current_file},#{TMUX_CONF_LOCAL}}' { ${command} }`,
    tag: '#!important',
    end: SCRIPT_BEGINS,
  });
  const stray = lineChange({ ...subject, path: theme }, line).takeBack;
  if (stray.actions.length === 0) return change;
  const apply = {
    actions: [...stray.actions, ...change.apply.actions],
    run: () => stray.run().then(change.apply.run),
  };
  return { ...change, status: 'outdated', apply };
}

export const tmuxConfig: Part = {
  id: 'tmux-config',
  title: 'The segment and keys in every new tmux server',
  place,
  usualPlaces: () => configFiles().flatMap((file) => [file, file + OVERRIDES]),
  at,
};
