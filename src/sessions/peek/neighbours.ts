import { spawnSync } from 'node:child_process';
import { isWithin, realPath } from '../../host/files.ts';
import { isAlive, type Session } from '../record.ts';

/** The live sessions that work in this directory or one that holds it, but for the one that is asking. */
export function otherSessionsIn(directory: string, sessions: Session[]): Session[] {
  const here = realPath(directory);
  const callers = ancestors();
  return sessions.filter(
    (session) =>
      isAlive(session) &&
      session.agent !== 'shell' &&
      session.directory !== null &&
      isWithin(here, realPath(session.directory)) &&
      !callers.has(session.pid ?? 0) &&
      !isOwnPane(session),
  );
}

/** An agent's sandbox may hide its processes, but passes on its environment. */
function isOwnPane({ tmux_pane_id, tmux_server }: Session): boolean {
  return tmux_pane_id === process.env.TMUX_PANE && tmux_server?.socket === process.env.TMUX?.split(',')[0];
}

function ancestors(): Set<number> {
  const table = spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8' }).stdout ?? '';
  const parents = new Map(
    [...table.matchAll(/(\d+) +(\d+)/g)].map(([, pid, parent]) => [Number(pid), Number(parent)]),
  );
  const found = new Set<number>();
  for (let pid = process.ppid; pid > 0 && !found.has(pid); pid = parents.get(pid) ?? 0) found.add(pid);
  return found;
}
