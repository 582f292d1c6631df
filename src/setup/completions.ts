import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { SHELLS, type Shell } from '../completions/script.ts';
import { caller, homeFolder } from '../host/caller.ts';
import { configHome, homeWord } from '../host/home.ts';
import { userShell } from '../host/programs.ts';
import { capture } from '../host/run.ts';
import { assetPath } from '../store/installed-assets.ts';
import type { Change, Subject } from './changes.ts';
import { isShared } from './copies.ts';
import { lineChange } from './line.ts';
import { linkChange } from './link.ts';
import type { Part } from './part.ts';

const ZSH_TIMEOUT_MS = 5000;

/** A terminal on macOS starts a login shell, which does not read `.bashrc`. */
function bashFile(): string {
  const profile = join(homeFolder(), '.bash_profile');
  return process.platform === 'darwin' && existsSync(profile) ? profile : join(homeFolder(), '.bashrc');
}

const USUAL_PLACE: Record<Shell, () => string> = {
  bash: bashFile,
  zsh: () => resolve(caller().env.ZDOTDIR || homeFolder(), '.zshrc'),
  fish: () => configHome('fish', 'completions', 'ad.fish'),
};

/** Only zsh knows: `.zshenv` may set `ZDOTDIR` without exporting it. */
async function zshFile(): Promise<string> {
  const { stdout } = await capture(userShell(), ['-c', 'print -rn -- "\n$ZDOTDIR"'], {
    timeout: ZSH_TIMEOUT_MS,
  });
  return resolve(homeFolder(), stdout.split('\n').at(-1) ?? '', '.zshrc');
}

function changeFor(shell: Shell, subject: Subject): Change {
  const script = `shell/completions.${shell}`;
  const isBacked = isShared(script);
  // fish loads completions from a folder. bash does so only with a package that not everyone has.
  if (shell === 'fish') return linkChange(subject, { to: script, isBacked });
  const file = homeWord(assetPath(script));
  return lineChange(subject, {
    command: `[ ! -r ${file} ] || . ${file}`,
    follows: shell === 'zsh' ? /\bcompinit\b|oh-my-zsh\.sh/ : undefined,
    isBacked,
  });
}

export const completions: Part[] = SHELLS.map((shell) => ({
  id: `completions-${shell}`,
  title: `Completions for ${shell}`,
  async place() {
    if (!basename(userShell()).startsWith(shell)) return undefined;
    return shell === 'zsh' ? zshFile() : USUAL_PLACE[shell]();
  },
  usualPlaces: () => [USUAL_PLACE[shell]()],
  at: (subject) => changeFor(shell, subject),
}));
