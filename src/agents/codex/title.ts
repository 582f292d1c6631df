import type { Sighting } from '../events.ts';

/** The terminal's title is `[spinner or alert] [thread |] folder`. */
const SPINNER = /^[\u2800-\u28ff] (?!\|)/;
const ALERT = /^\[ . \] Action Required( \| )?/;

/** Only the spinner settles anything: a title that looks idle or alert needs the screen to say more. */
export function readActivity({ title }: { title: string }): Sighting | undefined {
  return SPINNER.test(title) ? { state: 'running' } : undefined;
}

export function readThreadTitle({ title }: { title: string }): string | undefined {
  const parts = title.replace(SPINNER, '').replace(ALERT, '').split(' | ');
  const thread = parts.slice(0, -1).join(' | ');
  // A spinner stands in for a title that is still being written.
  return thread && !/[\u2800-\u28ff]/.test(thread) ? thread : undefined;
}
