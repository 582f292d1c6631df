import type { Change, Subject } from './changes.ts';

/** One kind of change that `ad setup` makes to a file or a link. */
export interface Part {
  id: string;
  title: string;
  /** Where it belongs now. Nothing if this user has no need of it. */
  place(): Promise<string | undefined>;
  /** Where else it may have been made, should the record of that be lost. */
  usualPlaces(): string[];
  at(subject: Subject): Change;
}
