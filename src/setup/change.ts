/** `by-hand` is the user's own installation, which `ad` neither renews nor removes. */
export type Status = 'in-place' | 'outdated' | 'missing' | 'by-hand';

export interface Step {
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
  status: Status;
  /** What the user should know before they agree. */
  caveat?: string;
  apply: Step;
  takeBack: Step;
}

/** Something for `ad uninstall` to take back. */
export type Removal = Subject & Step;

export function isPending({ status }: Change): boolean {
  return status === 'missing' || status === 'outdated';
}
