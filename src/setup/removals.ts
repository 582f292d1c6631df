import { rmSync } from 'node:fs';
import { ADAPTERS } from '../agents/registry.ts';
import { forgetWiringChoice, wiredSockets } from '../board/servers.ts';
import { findCleanCheckout, removeCleanCheckout } from '../checks/clean-checkout.ts';
import { changedPaths } from '../config/install-manifest.ts';
import { forgetRepository, rememberedRepositories } from '../config/repositories.ts';
import { messageOf } from '../errors.ts';
import { describeRemoval, removeGitHooks } from '../gates/git-hooks/remove.ts';
import { findCheckout, type Repository } from '../git/repository.ts';
import { currentDirectory } from '../host/caller.ts';
import { homeWord } from '../host/home.ts';
import { isRunning, signal, until } from '../host/processes.ts';
import { findProgram } from '../host/programs.ts';
import { storedSessions } from '../sessions/files.ts';
import { isWatcherRunning, runningWatcher, watcherPidFile } from '../sessions/inbox/lease.ts';
import { isStarting } from '../sessions/inbox/wake.ts';
import { socketsOf } from '../sessions/panes.ts';
import { launcherPath } from '../store/launcher.ts';
import type { Warn } from '../store/read.ts';
import { loadTasks, type Task } from '../tasks/record.ts';
import { loadRemovedTasks } from '../tasks/removal/removed.ts';
import { runningSocket } from '../tmux/server.ts';
import { allParts, type Removal } from './changes.ts';
import { hasLauncher } from './copies.ts';
import { retireLauncher } from './retired.ts';
import { serverSubject, unwiring } from './tmux-server.ts';

interface Removals {
  /** In the order in which to run them: first what could bring the others back. */
  removals: Removal[];
  /** Places that may hold something of ours, and could not be looked at. */
  unreadable: string[];
}

/** All that `ad` has changed outside its state folder. Looking changes nothing. */
export async function surveyRemovals(warn: Warn): Promise<Removals> {
  const survey: Removals = { removals: [], unreadable: [] };
  async function look(where: string, find: () => Promise<Removal | undefined>): Promise<void> {
    try {
      const removal = await find();
      const isNew = !survey.removals.some(({ id, path }) => id === removal?.id && path === removal.path);
      if (removal?.actions.length && isNew) survey.removals.push(removal);
    } catch (error) {
      survey.unreadable.push(`${where}: ${messageOf(error)}`);
    }
  }

  const tasks = [...loadTasks(warn), ...loadRemovedTasks(warn).map(({ task }) => task)];
  await look('The watcher', async () => watcherRemoval(warn));
  // Settings only say where the agents' programs are, and a broken file must not stand in the way.
  for (const { id, title, at, usualPlaces } of allParts({})) {
    for (const path of new Set([...changedPaths(id), ...usualPlaces()]))
      await look(path, async () => ({ id, title, path, ...at({ id, title, path }).takeBack }));
  }
  const gitFolders = [
    ...rememberedRepositories(warn),
    ...tasks.map(({ repository }) => repository.commonDir),
  ];
  for (const folder of new Set([...gitFolders, currentDirectory()])) {
    await look(folder, async () => {
      const checkout = await findCheckout(folder);
      return checkout && repositoryRemoval(checkout.repository, warn);
    });
  }
  for (const known of findProgram('tmux') ? knownSockets(tasks, warn) : []) {
    await look(known ?? 'tmux', async () => {
      const socket = await runningSocket(known);
      return socket ? { ...serverSubject(socket), ...(await unwiring(socket)) } : undefined;
    });
  }
  return survey;
}

/** The watcher writes its options to any server on which a session ran. Nothing stands for the current server. */
function knownSockets(tasks: Task[], warn: Warn): Set<string | undefined> {
  return new Set([
    undefined,
    ...wiredSockets(warn),
    ...tasks.flatMap(({ tmux_socket }) => tmux_socket ?? []),
    ...socketsOf(storedSessions(warn)),
  ]);
}

async function repositoryRemoval(repository: Repository, warn: Warn): Promise<Removal> {
  const found = await Promise.all(ADAPTERS.map(({ plugin }) => plugin?.leftIn?.(repository) ?? []));
  const leftovers = found.flat();
  const checkout = await findCleanCheckout(repository);
  return {
    id: 'repository',
    title: `The repository ${homeWord(repository.root)}`,
    path: repository.root,
    actions: [
      ...(await describeRemoval(repository)),
      ...leftovers.map(({ action }) => action),
      ...(checkout ? [`Remove the clean checkout ${homeWord(checkout)}`] : []),
    ],
    async run() {
      await removeGitHooks(repository, warn);
      for (const leftover of leftovers) leftover.remove();
      if (checkout) await removeCleanCheckout(repository, checkout);
      forgetRepository(repository);
    },
  };
}

const PATIENCE_MS = 3000;

/** Ends the watcher, and all that would start it or wire a server again. */
function watcherRemoval(warn: Warn): Removal {
  return {
    id: 'watcher',
    title: 'The watcher',
    path: launcherPath(),
    actions:
      hasLauncher() || isWatcherRunning()
        ? [`Stop it, and disable ${homeWord(launcherPath())} so that running agents do not start it again`]
        : [],
    async run() {
      retireLauncher();
      await stopWatcher();
      // Until it ended, it could write the launcher anew.
      retireLauncher();
      for (const socket of wiredSockets(warn)) forgetWiringChoice(socket);
    },
  };
}

async function stopWatcher(): Promise<void> {
  // One that a hook has just started has no lease yet.
  await until(() => !isStarting(), PATIENCE_MS);
  const pid = runningWatcher();
  if (pid && signal(pid, 'SIGTERM')) await until(() => !isRunning(pid), PATIENCE_MS);
  rmSync(watcherPidFile(), { force: true });
}
