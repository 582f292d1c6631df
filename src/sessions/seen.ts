import { post } from './inbox.ts';
import type { Session } from './record.ts';
import { wakeWatcher } from './wake.ts';

export function markSeen({ session_id }: Session): void {
  post({ session: session_id, event: { type: 'seen' } });
  wakeWatcher();
}
