import type { PaneHandle } from '../../agents/control.ts';
import { Failure } from '../../errors.ts';
import { pasteText, pressKeys } from '../../tmux/keyboard.ts';
import { capturePane } from '../../tmux/panes.ts';
import { loadServers, paneOf } from '../panes.ts';
import type { Session } from '../record.ts';

export function paneHandleFor(session: Session): PaneHandle {
  const { tmux_server: server, tmux_pane_id: id, launch } = session;
  const place = () => {
    if (server && id) return [server.socket, id] as const;
    throw new Failure('That session has no pane of its own to type into.', {
      hint: 'Use it where it runs. If it is gone, take it off the board: ad stop',
    });
  };
  const gone = () => new Failure('Its pane has closed.');
  return {
    session,
    program: launch?.lead.length ? undefined : launch?.program,
    args: launch?.args ?? [],
    env: launch?.env ?? {},
    async screen(options) {
      const screen = await capturePane(...place(), options);
      if (screen === undefined) throw gone();
      return screen;
    },
    async pane() {
      const pane = paneOf(session, await loadServers([place()[0]]));
      if (!pane) throw gone();
      return pane;
    },
    press: (...keys) => pressKeys(...place(), keys),
    paste: (text, ...keysAfter) => pasteText(...place(), text, keysAfter),
  };
}
