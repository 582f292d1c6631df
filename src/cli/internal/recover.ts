import { recover } from '../../tasks/recover.ts';
import { note, warn } from '../output.ts';

/** `ad recover`, run ahead of any command that finds the journal entry of a killed one. */
export function run(): Promise<void> {
  return recover({ note, warn, step: (_title, work) => work() });
}
