import { loadUserSettings } from '../config/load.ts';
import type { Settings } from '../config/schema.ts';
import { messageOf } from '../errors.ts';
import { findProgram } from '../host/programs.ts';
import { refreshAssets } from '../store/installed-assets.ts';
import { ensureLauncher } from '../store/launcher.ts';
import { withLock } from '../store/lock.ts';
import type { Warn } from '../store/read.ts';
import { runningSocket } from '../tmux/server.ts';
import { completions } from './completions.ts';
import type { Part } from './part.ts';
import { pluginParts } from './plugins.ts';
import { tmuxConfig } from './tmux-config.ts';
import { keysChange } from './tmux-keys.ts';
import { serverChange } from './tmux-server.ts';

/** `by-hand` is the user's own installation, which `ad` neither renews nor removes. */
export type SetupState = 'in-place' | 'outdated' | 'missing' | 'by-hand';

export interface Edit {
  /** Exactly what `run` does, a line for each thing. Empty if there is nothing to do. */
  actions: string[];
  run(): Promise<void>;
}

export interface Subject {
  /** Such as `tmux-config`, `completions-zsh` or `plugin-claude`. */
  id: string;
  title: string;
  /** The file, link, socket or repository in question. */
  path: string;
}

/** A lasting change to something of the user's, as it stands now. */
export interface Change extends Subject {
  status: SetupState;
  /** What the user should know before they agree. */
  caveat?: string;
  apply: Edit;
  takeBack: Edit;
}

/** Something for `ad uninstall` to take back. */
export type Removal = Subject & Edit;

export function isPending({ status }: Change): boolean {
  return status === 'missing' || status === 'outdated';
}

export function allParts(settings: Settings): Part[] {
  return [tmuxConfig, ...completions, ...pluginParts(settings)];
}

/** Every change that `ad setup` offers this user, made or not. Looking changes nothing. */
export async function loadChanges(warn: Warn): Promise<Change[]> {
  const changes: Change[] = [];
  for (const { id, title, place, at } of allParts(loadUserSettings(warn))) {
    const path = await place();
    try {
      if (path) changes.push(at({ id, title, path }));
    } catch (error) {
      warn(`Skipped ${path}, which cannot be read: ${messageOf(error)}`);
    }
  }
  const socket = findProgram('tmux') && (await runningSocket());
  if (!socket) return changes;
  const keys = await keysChange(socket, warn);
  return [...changes, ...(keys ? [keys] : []), await serverChange(socket, warn)];
}

/** Makes a change, with the files in the state folder that it relies on. */
export function applyChange(change: Change): Promise<void> {
  return withLock('setup', () => {
    ensureLauncher();
    refreshAssets();
    return change.apply.run();
  });
}
