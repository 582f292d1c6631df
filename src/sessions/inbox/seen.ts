import type { Session } from '../record.ts';
import { post } from './inbox.ts';
import { wakeWatcher } from './wake.ts';

export function markSeen({ session_id }: Session): void {
  try {
    post({ session: session_id, event: { type: 'seen' } });
    wakeWatcher();
  } catch {
    // On a full disk the mark stays, which is no reason to keep the user from the pane.
  }
}
