import { spawn } from 'node:child_process';
import { LISTING } from './panes.ts';
import { tmuxArguments } from './run.ts';

/** As many as fit into one call. */
const LOOKS = 40;
/** No line of a listing is just this. */
const END = 'end';
const OVERDUE_MS = 2500;

export interface PanePoller {
  /** Until the server looks otherwise or falls silent, or the last look has been taken. */
  readonly isCalm: boolean;
  stop(): void;
}

/**
 * Has a server list its panes every second through one client, which costs far less than a client each time.
 * That client is attached to no session, so the user sees nothing of it.
 */
export function startPanePoller(
  socket: string,
  isUnchanged: (listing: string) => boolean,
  onChange: () => void,
): PanePoller {
  // With no command, run-shell only waits.
  const look = [['run-shell', '-d', '1'], ...LISTING, ['display-message', '-p', END]];
  const client = spawn('tmux', tmuxArguments(socket, Array(LOOKS).fill(look).flat()), {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const poller = {
    isCalm: true,
    stop() {
      poller.isCalm = false;
      clearTimeout(overdue);
      client.kill('SIGKILL');
      // A frozen server would hold it open.
      client.stdout.destroy();
    },
  };
  const alarm = () => {
    if (poller.isCalm) onChange();
    poller.stop();
  };
  const overdue = setTimeout(alarm, OVERDUE_MS);
  let unfinished = '';
  client.stdout.setEncoding('utf8').on('data', (text: string) => {
    overdue.refresh();
    const listings = (unfinished + text).split(new RegExp(`(?<=\\n)${END}\\n`));
    unfinished = listings.pop() ?? '';
    if (!listings.every((listing) => isUnchanged(listing))) alarm();
  });
  client.on('error', alarm).on('close', alarm);
  return poller;
}
