import * as z from 'zod/mini';
import type { Order } from '../../adapters/shared/link.ts';
import { Failure, hasCode } from '../errors.ts';
import { statePath } from '../store/paths.ts';
import type { PaneHandle } from './control.ts';
import { unexpectedScreen } from './refusals.ts';

const REPLY_TIMEOUT_MS = 20_000;
const replySchema = z.lazy(() => z.object({ refusal: z.optional(z.string()) }));

/** Gives an order to our plugin inside the agent, over the socket that it serves. No key is pressed. */
export async function giveOrder({ session }: PaneHandle, order: Order): Promise<void> {
  if (session.pid === null) throw unreachable();
  const path = statePath('channels', String(session.pid));
  let reply: z.infer<typeof replySchema>;
  try {
    reply = replySchema.parse(JSON.parse(await exchange(path, { ...order, session: session.session_id })));
  } catch (cause) {
    if (hasCode(cause, 'ENOENT', 'ECONNREFUSED', 'EINVAL', 'ENAMETOOLONG')) throw unreachable(cause);
    throw new Failure('The agent did not reply, and may or may not have acted.', {
      hint: 'Look before trying again: ad tail <name>',
      cause,
    });
  }
  if (reply.refusal !== undefined) throw unexpectedScreen(reply.refusal);
}

async function exchange(path: string, message: object): Promise<string> {
  const { connect } = await import('node:net');
  const socket = connect(path).setEncoding('utf8');
  socket.setTimeout(REPLY_TIMEOUT_MS, () => socket.destroy(new Error('timed out')));
  socket.write(`${JSON.stringify(message)}\n`);
  let reply = '';
  for await (const chunk of socket) reply += chunk;
  return reply;
}

function unreachable(cause?: unknown): Failure {
  return new Failure('The agent is not listening to ad.', {
    details: [
      "It is still starting, it runs without ad's plugin, or the state folder's path is over 85 bytes long.",
    ],
    hint: 'Use its pane instead: ad open <name>',
    cause,
  });
}
