import { randomUUID } from 'node:crypto';
import { FALLBACK } from '../agents/registry.ts';
import { Failure } from '../errors.ts';
import { currentDirectory } from '../host/caller.ts';
import { currentPane, currentServer } from '../tmux/here.ts';
import { holderOf } from './claims.ts';
import { post } from './inbox/inbox.ts';
import type { Session } from './record.ts';

export function sessionOfOwnPane(sessions: Session[]): Session | undefined {
  const [server, pane] = [currentServer(), currentPane()];
  if (pane) return holderOf(sessions, { server, pane });
  throw new Failure('This is not a tmux pane, so there is no session to speak for.', {
    hint: 'Run it inside tmux.',
  });
}

/** Gives the calling pane a session, as a shell's, and returns its id. */
export function enrolOwnPane(): string {
  const session = randomUUID();
  const facts = { agent: FALLBACK.name, directory: currentDirectory(), quiet: true };
  post({ session, event: { type: 'launched', withPrompt: false }, facts }, { fromOwnPane: true });
  return session;
}
