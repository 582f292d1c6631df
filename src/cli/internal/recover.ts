import { recover } from '../../tasks/recover.ts';
import { notesOnly } from '../output.ts';

/** `ad recover`, run ahead of any command that finds the journal entry of a killed one. */
export function run(): Promise<void> {
  return recover(notesOnly);
}
