import { Failure } from '../../errors.ts';
import { runningSocket } from '../../tmux/server.ts';
import { define } from '../define.ts';
import { wireAndTell } from '../wiring.ts';

export const command = define(
  'tmux',
  'Add the status segment and two keys to the running tmux server',
  'ad tmux',
).action(async () => {
  const socket = await runningSocket();
  if (!socket) throw new Failure('No tmux server is running.', { hint: 'Start tmux, then run this again.' });
  await wireAndTell(socket);
});
