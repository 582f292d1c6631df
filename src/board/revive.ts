import { basename } from 'node:path';
import { requireAgent } from '../agents/choose.ts';
import { loadProject, loadUserSettings } from '../config/load.ts';
import type { Settings } from '../config/schema.ts';
import { Failure } from '../errors.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import { announceStop, endProcesses } from '../sessions/control/stop.ts';
import { launchSession } from '../sessions/launching/launch.ts';
import { type Manner, planRelaunch, type Relaunch, vacantPane } from '../sessions/launching/relaunch.ts';
import { serverOf, socketsOf, surveyServers } from '../sessions/panes.ts';
import type { Session } from '../sessions/record.ts';
import { isAlive } from '../sessions/record.ts';
import type { Warn } from '../store/read.ts';
import { openTaskWindow, reopenTask } from '../tasks/window.ts';
import { isCurrentPane } from '../tmux/here.ts';
import type { OpenedWindow } from '../tmux/windows.ts';
import type { Row } from './rows.ts';

/** How a repository says to start an agent needs trust, which was given or not when the session was launched. */
async function settingsFor({ task }: Row, warn: Warn): Promise<Settings> {
  const user = loadUserSettings(warn);
  return task ? { ...(await loadProject(task.repository, warn)).settings, agents: user.agents } : user;
}

/** Starts a row's agent again: in its old pane if that is vacant, else in a new window. Ends it first if it is alive. */
export async function revive(row: Row, manner: Manner, warn: Warn): Promise<OpenedWindow> {
  const { session, task } = row;
  const settings = await settingsFor(row, warn);
  if (!session) {
    if (!task) throw new Failure('There is nothing to start.');
    return openTaskWindow(task, {
      agent: requireAgent(task.agent, settings),
      efforts: settings.effort,
      warn,
    });
  }
  const plan: Relaunch = planRelaunch(session, manner, settings);
  if (isAlive(session)) {
    if (isCurrentPane(session.tmux_server, session.tmux_pane_id)) {
      throw new Failure('A session cannot restart itself.', { hint: 'Run this from another pane.' });
    }
    announceStop([session]);
    await endProcesses([session]);
  }
  const request = { ...plan, efforts: settings.effort, warn, into: await vacantPane(session) };
  if (task) return openTaskWindow(task, request);
  return launchSession({
    ...request,
    window: { ...plan.window, sessionName: basename(plan.window.directory) },
  });
}

/** The tasks that were open in a tmux server which has since gone down, in the order of their windows. */
export async function lostRows(rows: Row[]): Promise<Row[]> {
  const servers = await surveyServers(socketsOf(rows.flatMap(({ session }) => session ?? [])));
  const lost = rows.filter(({ task, session }) => {
    if (!task || !session?.tmux_server || isAlive(session) || session.dismissed) return false;
    return servers.has(session.tmux_server.socket) && !serverOf(session, servers);
  });
  // A window that the watcher never got to see was among the last to be opened.
  const place = ({ session }: Row) => (session?.target ? `0 ${session.target}` : `1 ${session?.started_at}`);
  return lost.sort((a, b) => place(a).localeCompare(place(b), 'en', { numeric: true }));
}

/** An agent that had been ended on purpose stays ended, and its task gets its shell back. */
export function restoreRow(row: Row, warn: Warn): Promise<OpenedWindow> {
  return row.task && !wasCutOff(row.session) ? reopenTask(row.task) : revive(row, 'resume', warn);
}

function wasCutOff(session: Session | undefined): boolean {
  return session?.ended === 'crash' || session?.ended === 'hangup';
}

/** A shell that has been opened in a task since does not hide the conversation that its agent had. */
export function withLastAgent(row: Row, sessions: Session[]): Row {
  if (!row.task || !row.session?.quiet) return row;
  const [last] = sessions
    .filter((each) => each.task_id === row.task?.id && each.ended !== 'replaced' && !adapterOf(each)?.plain)
    .sort((a, b) => Number(isAlive(b)) - Number(isAlive(a)) || b.since.localeCompare(a.since));
  return last ? { ...row, session: last } : row;
}
