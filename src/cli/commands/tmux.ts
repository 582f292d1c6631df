import { Failure } from '../../errors.ts';
import { tryTmux } from '../../tmux/run.ts';
import { define } from '../define.ts';
import { wireAndTell } from '../wiring.ts';

export const command = define(
  'tmux',
  'Add the status segment and two keys to the running tmux server',
  'ad tmux',
).action(async () => {
  // This also answers while tmux is reading its configuration, and has no pane yet.
  const socket = (await tryTmux(undefined, [['display-message', '-p', '#{socket_path}']])).stdout.replace(
    /\n$/,
    '',
  );
  if (!socket) throw new Failure('No tmux server is running.', { hint: 'Start tmux, then run this again.' });
  await wireAndTell(socket);
});
