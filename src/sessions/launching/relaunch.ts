import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { type Agent, requireAgent } from '../../agents/choose.ts';
import { FALLBACK } from '../../agents/registry.ts';
import { isShell } from '../../agents/shell/adapter.ts';
import type { Settings } from '../../config/schema.ts';
import { Failure } from '../../errors.ts';
import { caller } from '../../host/caller.ts';
import { childrenOf, until } from '../../host/processes.ts';
import { isExecutable } from '../../host/programs.ts';
import { isCurrentPane } from '../../tmux/here.ts';
import type { Pane } from '../../tmux/panes.ts';
import { holdPane } from '../../tmux/windows.ts';
import { adapterOf } from '../adapter-of.ts';
import { loadServers, paneOf } from '../panes.ts';
import type { Session } from '../record.ts';
import type { SessionRequest } from './launch.ts';

const VACATING_MS = 2000;

export type Relaunch = Omit<SessionRequest, 'window'> & {
  window: Pick<SessionRequest['window'], 'name' | 'directory'>;
};

/** `resume` reopens the conversation, and a plain command as a shell. `again` runs it anew, and `fresh` forgets. */
export type Manner = 'resume' | 'again' | 'fresh';

/** How to start an ended session's agent again. Throws, having changed nothing, if it cannot be. */
export function planRelaunch(session: Session, manner: Manner, settings: Settings): Relaunch {
  const { launch, directory, conversation, session_id } = session;
  if (!directory || !existsSync(directory)) throw new Failure(`The session's folder is gone: ${directory}`);
  const adapter = adapterOf(session);
  if (!adapter) throw new Failure(`ad does not know how to start ${session.agent ?? 'that program'}.`);
  const window = { name: session.name ?? basename(directory), directory };
  const common = {
    window,
    name: session.name ?? undefined,
    env: launch?.env ?? currentValues(adapter.homeVariables),
    model: launch?.model,
    effort: launch?.effort,
  };
  if (adapter.plain && (manner === 'resume' || !launch)) {
    return { ...common, agent: requireAgent(FALLBACK.name, settings), continues: session_id };
  }

  const agent: Agent =
    launch && isExecutable(launch.program) ? { ...launch, adapter } : requireAgent(adapter.name, settings);
  if (adapter.plain) return { ...common, agent, continues: session_id };
  // A session that never had a prompt has nothing to reopen. Of an agent of the user's own, nothing tells.
  const isEmpty = !session.conversed && !launch?.definition;
  if (isEmpty && manner !== 'fresh') return { ...common, agent, fork: launch?.fork };
  if (manner === 'fresh' || (manner === 'again' && !adapter.resumes)) return { ...common, agent };
  const hint = 'Start a new conversation with: ad restart <name> --fresh';
  if (!adapter.resumes) throw new Failure(`${adapter.label} cannot reopen a conversation.`, { hint });
  if (conversation && !existsSync(conversation))
    throw new Failure(`Its history is missing: ${conversation}`, { hint });
  return { ...common, agent, continues: session_id, resume: true };
}

function currentValues(names: string[] = []): Record<string, string> {
  const { env } = caller();
  return Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
}

/** A shell's pane would close with it, and perhaps take the window and the server along. */
export async function keepPaneForRestart(session: Session): Promise<void> {
  const { tmux_server: server, quiet, launch_id } = session;
  if (!server || !quiet || !launch_id) return;
  const pane = paneOf(session, await loadServers([server.socket]));
  if (pane) await holdPane(server.socket, pane.id);
}

/** The pane that we opened for a session, if all that is left in it is an idle shell. */
export async function vacantPane(session: Session): Promise<{ socket: string; pane: string } | undefined> {
  const { tmux_server: server, tmux_pane_id: id, launch_id } = session;
  if (!server || !id || !launch_id || isCurrentPane(server, id)) return undefined;
  let isVacant = false;
  const isSettled = async () => {
    const pane = paneOf(session, await loadServers([server.socket]));
    if (pane) isVacant = await holdsNothing(pane);
    return isVacant || !pane;
  };
  // Just after the agent has ended, the pane is still reporting that and starting its shell.
  await until(isSettled, VACATING_MS, 50);
  return isVacant ? { socket: server.socket, pane: id } : undefined;
}

export async function holdsNothing(pane: Pane): Promise<boolean> {
  return pane.dead || (isShell(pane.command) && (await childrenOf(pane.pid)).length === 0);
}
