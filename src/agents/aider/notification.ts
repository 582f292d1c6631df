import * as z from 'zod/mini';
import { assetPath } from '../../store/installed-assets.ts';
import { shellWord } from '../../text/shell.ts';
import type { Report } from '../events.ts';

const payloadSchema = z.lazy(() => z.object({ session_id: z.string() }));

/** Aider runs the command in a shell and gives it no payload, so the command brings its own. */
export function notificationFlags(sessionId: string): string[] {
  const payload = shellWord(JSON.stringify({ session_id: sessionId }));
  const hook = shellWord(assetPath('shell', 'hook.sh'));
  return ['--notifications', '--notifications-command', `echo ${payload} | /bin/sh ${hook} aider "$PPID"`];
}

/**
 * It fires after a model call, just before either the prompt or a confirmation is drawn.
 * So it proves that there was a turn, however short, and leaves it to the screen to say how that ended.
 */
export function readNotification(raw: unknown): Report | undefined {
  const payload = payloadSchema.safeParse(raw).data;
  return payload && { session: payload.session_id, event: { type: 'sighted', state: 'running' } };
}
