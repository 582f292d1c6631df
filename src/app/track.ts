import { basename, resolve } from 'node:path';
import * as z from 'zod/mini';
import { agentForCommand } from '../agents/choose.ts';
import { loadBoard } from '../board/load.ts';
import { loadProject, loadUserSettings } from '../config/load.ts';
import { requireCheckout } from '../git/repository.ts';
import { currentDirectory, requireCurrentDirectory } from '../host/caller.ts';
import { enrolOwnPane, sessionOfOwnPane } from '../sessions/claims.ts';
import { post } from '../sessions/inbox/inbox.ts';
import { wakeWatcher } from '../sessions/inbox/wake.ts';
import { launchSession } from '../sessions/launching/launch.ts';
import { STATES } from '../sessions/states.ts';
import { claimWorktree } from '../tasks/claim.ts';
import { requireName } from '../tasks/names.ts';
import { oneLine } from '../text/plain.ts';
import { useCase } from './context.ts';
import { describeWindow, opened } from './refs.ts';

// The ways onto the board for what `ad new` did not start.

/** Runs any command as a session in a new window. */
export const run = useCase(
  {
    input: z.object({ words: z.array(z.string()), name: z.optional(z.string()) }),
    result: z.object({ session_id: z.string(), ...opened }),
  },
  async ({ progress: { warn } }, input) => {
    const settings = loadUserSettings(warn);
    const agent = agentForCommand(input.words, settings);
    const ownName = agent.adapter.plain ? oneLine(basename(agent.program), 100) : agent.adapter.name;
    const name = input.name === undefined ? ownName : requireName(input.name);
    const directory = requireCurrentDirectory();
    const window = { name, directory, sessionName: basename(directory) || 'ad' };
    const launched = await launchSession({ agent, name, env: {}, efforts: settings.effort, warn, window });
    return { session_id: launched.sessionId, ...describeWindow(launched) };
  },
);

/** Adopts a linked worktree as a task, with the session of the caller's pane. */
export const claim = useCase(
  {
    input: z.object({ path: z.string() }),
    result: z.object({ name: z.string(), repo: z.string(), branch: z.string(), directory: z.string() }),
  },
  async ({ progress }, { path }) => {
    const checkout = await requireCheckout(resolve(currentDirectory(), path));
    const task = await claimWorktree(
      await loadProject(checkout.repository, progress.warn),
      checkout,
      progress,
    );
    return { ...task, repo: task.repository.name };
  },
);

/** Sets the state of the caller's pane, which gets a session if it has none. */
export const report = useCase(
  {
    input: z.object({ state: z.enum([...STATES, 'clear']), reason: z.optional(z.string()) }),
    result: z.object({ session_id: z.nullable(z.string()) }),
  },
  async ({ progress }, { state, reason }) => {
    const own = sessionOfOwnPane((await loadBoard(progress.warn)).sessions);
    if (!own && state === 'clear') return { session_id: null };
    const session = own?.session_id ?? enrolOwnPane();
    if (state === 'pr' || state === 'merged') post({ session, event: { type: 'pinned', pin: state } });
    else post({ session, event: { type: 'reported', state: state === 'clear' ? null : state, reason } });
    if (state === 'clear' && own?.pinned_state && !own.pr_url)
      post({ session, event: { type: 'pinned', pin: null } });
    wakeWatcher();
    return { session_id: session };
  },
);
