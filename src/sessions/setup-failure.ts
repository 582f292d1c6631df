import type { Session } from './record.ts';

const PREFIX = 'setup-';

export function setupFailureId(): string {
  return PREFIX + crypto.randomUUID();
}

/** Such a session speaks for its task on the board, but is no agent to prompt, stop or restart. */
export function isSetupFailure({ session_id }: Session): boolean {
  return session_id.startsWith(PREFIX);
}
