import type { Repository } from '../git/repository.ts';

/** How an agent that is started by hand comes to load our plugin. */
export type Plugin = LinkedPlugin | ManagedPlugin;

interface AnyPlugin {
  /** Its folder in `adapters/`. */
  folder: string;
  /** What the user should know before they agree. */
  caveat?: string;
  /** What launches of this agent have put in a repository. */
  leftIn?(repository: Repository): Promise<Leftover[]>;
}

/** The agent loads whatever it finds in some folder, so a link is enough. */
export interface LinkedPlugin extends AnyPlugin {
  link(): string;
  /** The file in the plugin's folder that the link leads to, if not to the folder. */
  entry?: string;
  /** Whether the user has installed it in another way. */
  isInstalledByHand?(): boolean;
}

/** The agent's own commands name the plugin in its settings, and copy it. */
export interface ManagedPlugin extends AnyPlugin {
  settingsFile(): string;
  /** The arguments of each command that installs the plugin, or renews the copy. */
  commands(): string[][];
  installedBy(settingsFile: string): 'setup' | 'hand' | undefined;
  /** The copy that the agent loads for this version. */
  copy(settingsFile: string): string;
  /** The folder that holds the copies of every version. */
  cache(settingsFile: string): string;
  /** Other folders that the commands make, and leave empty. */
  scratch(settingsFile: string): string[];
  /** The settings without all that names the plugin. Throws if more than that would change. */
  without(settings: string): string;
}

export interface Leftover {
  /** Says what `remove` does. */
  action: string;
  remove(): void;
}
