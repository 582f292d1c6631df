import { basename } from 'node:path';
import * as z from 'zod/mini';
import { requireAgent } from '../agents/choose.ts';
import { loadBoard } from '../board/load.ts';
import { needsRestoring, type Row } from '../board/rows.ts';
import { loadProject, loadUserSettings } from '../config/load.ts';
import type { Settings } from '../config/schema.ts';
import { Failure } from '../errors.ts';
import { stopIfCancelled, uninterrupted } from '../host/caller.ts';
import { stopSessions } from '../sessions/control/stop.ts';
import { launchSession } from '../sessions/launching/launch.ts';
import {
  keepPaneForRestart,
  type Manner,
  planRelaunch,
  type Relaunch,
  vacantPane,
} from '../sessions/launching/relaunch.ts';
import { serverOf, socketsOf, surveyServers } from '../sessions/panes.ts';
import { isAlive, isBusy, type Session } from '../sessions/record.ts';
import { withLock } from '../store/lock.ts';
import type { Warn } from '../store/read.ts';
import { firstPromptOf } from '../tasks/creation/first-prompt.ts';
import { withTaskLock } from '../tasks/lock.ts';
import { openTaskWindow, reopenTask } from '../tasks/window.ts';
import { isCurrentPane } from '../tmux/here.ts';
import type { OpenedWindow } from '../tmux/windows.ts';
import { restoreLandings } from './auto/request.ts';
import { type Context, flagSchema, refSchema, useCase } from './context.ts';
import { anywhere } from './hosts/anywhere.ts';
import { restoreQueue } from './queue/add.ts';
import { about, describeWindow, findRow, named, namesOf, opened } from './refs.ts';

const started = z.object({ ...named, ...opened });

/** Reopens an ended session, with its conversation. */
export const resume = anywhere(
  { name: 'resume', runsPrograms: true, opensWindow: true },
  useCase({ input: z.object({ ref: refSchema }), result: started }, (context, { ref }) =>
    withRow(context, ref, 'resume', async (row) => {
      if (row.session && isAlive(row.session))
        throw new Failure(`${row.label} has not ended.`, {
          code: 'alive',
          hint: `Go to it with: ad open <name>`,
        });
      return relaunch(row, 'resume', context.progress.warn);
    }),
  ),
);

/** Ends a session's agent if need be, and starts it again. */
export const restart = anywhere(
  { name: 'restart', runsPrograms: true, opensWindow: true },
  useCase(
    { input: z.object({ ref: refSchema, fresh: flagSchema }), result: started },
    (context, { ref, fresh }) =>
      withRow(context, ref, 'restart', (row) =>
        relaunch(row, fresh ? 'fresh' : 'again', context.progress.warn),
      ),
  ),
);

const failed = z.object({ ...named, code: z.string(), message: z.string(), hint: z.optional(z.string()) });

/** Brings back every task that was open when tmux went down. One that cannot come back keeps no other away. */
export const restore = useCase(
  {
    input: z.object({}),
    result: z.object({
      restored: z.array(started),
      failed: z.array(failed),
      landing: z.array(z.string()),
      queued: z.int(),
    }),
  },
  (context) =>
    withLock('restore', async () => {
      const { warn } = context.progress;
      const result = { restored: [] as z.infer<typeof started>[], failed: [] as z.infer<typeof failed>[] };
      const { rows } = await loadBoard(warn, { inspect: true });
      for (const lost of [
        ...(await lostRows(rows)),
        ...rows.filter((row) => row.task?.host && needsRestoring(row)),
      ]) {
        try {
          const ref = lost.key;
          result.restored.push(
            await (lost.task?.host
              ? resume(context, { ref })
              : withRow(context, ref, 'restore', (row) => restoreRow(row, warn))),
          );
        } catch (error) {
          if (!(error instanceof Failure)) throw error;
          result.failed.push({
            ...namesOf(lost),
            code: error.code,
            message: error.message,
            hint: error.hint,
          });
        }
      }
      return {
        ...result,
        landing: (await restoreLandings()).map(({ name }) => name),
        queued: await restoreQueue(),
      };
    }),
);

/** Looks again once it has the lock, since another command may just have started the agent. */
async function withRow(
  context: Context,
  ref: string | undefined,
  command: string,
  start: (row: Row) => Promise<OpenedWindow>,
): Promise<z.infer<typeof started>> {
  const found = await findRow(context, ref);
  return withTaskLock({ id: found.key, name: found.label }, command, async () => {
    const row = await findRow(context, ref ?? found.key);
    stopIfCancelled();
    return {
      ...namesOf(row),
      ...describeWindow(
        await about(
          row,
          uninterrupted(() => start(row)),
        ),
      ),
    };
  });
}

/** How a repository says to start an agent needs trust, which was given or not when the session was launched. */
async function settingsFor({ task }: Row, warn: Warn): Promise<Settings> {
  const user = loadUserSettings(warn);
  return task ? { ...(await loadProject(task.repository, warn)).settings, agents: user.agents } : user;
}

/** Starts a row's agent again: in its old pane if that is vacant, else in a new window. Ends it first if it is alive. */
async function relaunch(row: Row, manner: Manner, warn: Warn): Promise<OpenedWindow> {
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
    if (isBusy(session)) warn(`${row.label} was at work, and is stopped.`);
    await keepPaneForRestart(session);
    await stopSessions([session], warn);
  }
  const first = task && !session.conversed ? firstPromptOf(task.id) : undefined;
  if (!first && manner !== 'fresh' && !session.conversed && session.title_source === 'prompt')
    warn(`${row.label} never got its first prompt, so send that again: ${session.title}`);
  const request = {
    ...plan,
    prompt: first?.prompt,
    skill: first?.skill,
    efforts: settings.effort,
    warn,
    into: await vacantPane(session),
  };
  if (task) return openTaskWindow(task, request);
  return launchSession({
    ...request,
    window: { ...plan.window, sessionName: basename(plan.window.directory) },
  });
}

/** The tasks that were open in a tmux server which has since gone down, in the order of their windows. */
async function lostRows(rows: Row[]): Promise<Row[]> {
  const servers = await surveyServers(socketsOf(rows.flatMap(({ session }) => session ?? [])));
  const lost = rows.filter(({ task, session }) => {
    if (!task || task.parked || !session?.tmux_server || isAlive(session) || session.dismissed) return false;
    return servers.has(session.tmux_server.socket) && !serverOf(session, servers);
  });
  // A window that the watcher never got to see was among the last to be opened.
  const place = ({ session }: Row) => (session?.target ? `0 ${session.target}` : `1 ${session?.started_at}`);
  return lost.sort((a, b) => place(a).localeCompare(place(b), 'en', { numeric: true }));
}

/** An agent that had been ended on purpose stays ended, and its task gets its shell back. */
async function restoreRow(row: Row, warn: Warn): Promise<OpenedWindow> {
  if (row.session && isAlive(row.session)) throw new Failure('It is back already.', { code: 'alive' });
  return row.task && !wasCutOff(row.session) ? reopenTask(row.task) : relaunch(row, 'resume', warn);
}

function wasCutOff(session: Session | undefined): boolean {
  return session?.ended === 'crash' || session?.ended === 'hangup';
}
