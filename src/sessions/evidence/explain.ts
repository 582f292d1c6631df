import type { Sighting } from '../../agents/events.ts';
import { isRunning } from '../../host/processes.ts';
import { capturePane } from '../../tmux/panes.ts';
import { loadServers, paneOf, socketsOf } from '../panes.ts';
import { isAlive, type Session } from '../record.ts';
import { observerOf } from './gather.ts';

/** What each source of evidence says just now, in the order in which they count. */
export async function surveyEvidence(session: Session): Promise<{ source: string; says: string }[]> {
  const observer = isAlive(session) ? observerOf(session) : {};
  const pane = paneOf(session, await loadServers(socketsOf([session])));
  const screen = pane && observer.screen && (await capturePane(session.tmux_server?.socket, pane.id));
  const told = (sighting: Sighting | undefined) =>
    sighting
      ? `${sighting.state}${sighting.reason ? `: ${sighting.reason}` : ''}`
      : 'nothing that ad recognises';
  const sources = {
    process: session.pid && `${session.pid} is ${isRunning(session.pid) ? 'running' : 'gone'}`,
    tmux: session.tmux_pane_id && `${session.tmux_pane_id} ${pane ? `runs ${pane.command}` : 'is gone'}`,
    'status-file': observer.statusFile && told(observer.statusFile(session)),
    pane: pane && observer.pane && told(observer.pane(pane, session)),
    screen: screen && told(observer.screen?.(screen, pane, session)),
  };
  return Object.entries(sources).flatMap(([source, says]) => (says ? { source, says } : []));
}
