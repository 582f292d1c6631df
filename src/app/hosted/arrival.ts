import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stringify } from 'smol-toml';
import * as z from 'zod/mini';
import { projectCommandSchema } from '../../config/commands.ts';
import { loadProject } from '../../config/load.ts';
import { grantTrust } from '../../config/trust.ts';
import { ensureGitHooks } from '../../gates/git-hooks/install.ts';
import { hasGitHooks } from '../../gates/git-hooks/keep.ts';
import { headsRef } from '../../git/branches.ts';
import { type Repository, requireCheckout } from '../../git/repository.ts';
import { git } from '../../git/run.ts';
import { withLock } from '../../store/lock.ts';
import { ensureStateFolder, statePath } from '../../store/paths.ts';
import { writeAtomically } from '../../store/write.ts';
import type { WorkToCopy } from '../../tasks/creation/copy.ts';
import { createTask, launchAgent, setUp } from '../../tasks/creation/create.ts';
import { dropTransit } from '../../tasks/hosts/branch.ts';
import { habitsSchema, placeHooks, takeOnHabits } from '../../tasks/hosts/habits.ts';
import { includedSchema, luggageSchema, unpackFiles, unpackIncluded } from '../../tasks/hosts/luggage.ts';
import { shelve } from '../../tasks/hosts/shelve.ts';
import { withTaskLock } from '../../tasks/lock.ts';
import { orderSchema } from '../../tasks/queue/record.ts';
import { forgetTask, loadTasks, reloadTask, type Task, taskSchema } from '../../tasks/record.ts';
import { useCase } from '../context.ts';
import { arrivalOf } from '../hosts/move.ts';
import { chooseAgent, requestOf } from '../start.ts';
import { sessionsOf } from '../tell.ts';

// How a task comes to be on a host. The other machine has decided everything, and each of these is safe to repeat.

const text = z.optional(z.string());
const mirror = z.string().check(z.regex(/^[\w-]+$/));
const pathOf = (name: string): string => resolve(statePath(), '..', 'repos', name);

async function mirrorCalled(name: string): Promise<Repository> {
  const { repository } = await requireCheckout(`${pathOf(name)}.git`);
  return repository;
}

/** Makes a repository's mirror, with the user's identity and settings. */
export const prepare = useCase(
  {
    input: z.object({
      ...{ mirror, defaultBranch: z.string(), format: z.string(), name: text, email: text },
      ...{
        settings: z.record(z.string(), z.unknown()),
        accepted: z.array(projectCommandSchema),
        habits: habitsSchema,
      },
    }),
    result: z.void(),
  },
  (_, { defaultBranch, format, name, email, settings, accepted, habits, ...input }) =>
    withLock('prepare', async () => {
      const cwd = `${pathOf(input.mirror)}.git`;
      if (!existsSync(join(cwd, 'HEAD')))
        await git(ensureStateFolder(), ['init', '--quiet', '--bare', `--object-format=${format}`, cwd]);
      await git(cwd, ['symbolic-ref', 'HEAD', headsRef(defaultBranch)]);
      const config = {
        ...{ 'user.name': name, 'user.email': email },
        ...{ 'core.logAllRefUpdates': 'true' },
      };
      for (const [key, value] of Object.entries(config)) if (value) await git(cwd, ['config', key, value]);
      // The user is told where they sit.
      writeAtomically(
        statePath('settings.toml'),
        stringify({ ...settings, notifications: { enabled: false } }),
      );
      const repository = await mirrorCalled(input.mirror);
      grantTrust(repository, accepted);
      await takeOnHabits(repository, habits);
      if (hasGitHooks(repository)) await ensureGitHooks(await loadProject(repository, () => {}));
    }),
);

const adoption = z.object({
  ...{ mirror, task: taskSchema, order: orderSchema, prompt: text, commit: z.string() },
  ...{ included: includedSchema, luggage: z.optional(luggageSchema) },
});

/** Starts a task under the id that the other machine has given it: a new one, or one that moves here. */
export const adopt = useCase({ input: adoption, result: z.void() }, async (context, input) => {
  const { progress } = context;
  const { order, prompt, commit, included, luggage } = input;
  const {
    schema_version,
    id,
    name,
    kind,
    agent: wanted,
    branch,
    base,
    port,
    created_at,
    landed,
  } = input.task;
  const repository = await mirrorCalled(input.mirror);
  const draft: Task = {
    ...{ schema_version, id, name, kind, agent: wanted, branch, base, port, created_at, landed, repository },
    ...{ directory: join(pathOf(input.mirror), name), owns_branch: true, tmux_socket: null },
  };
  await withTaskLock(
    draft,
    'new',
    async () => {
      const project = await loadProject(repository, progress.warn, base);
      const agent = await chooseAgent(context, project, luggage?.agent ?? wanted);
      const request = await requestOf(context, { task: draft, order, prompt }, { project, agent });
      const begun = !luggage && reloadTask(draft);
      if (begun) {
        if (begun.tmux_socket || (await sessionsOf(begun)).length > 0) return;
        return setUp(project, begun, await launchAgent(project, begun, request, progress), request, progress);
      }
      // What a move that was cut off has left behind.
      for (const old of loadTasks(() => {}).filter((task) => isInTheWayOf(draft, task))) {
        await shelve(old, progress.note);
        forgetTask(old);
      }
      const copy: WorkToCopy = {
        fields: { base, landed },
        commit: luggage ? `${luggage.commit}^1` : commit,
        async putFilesIn(directory) {
          if (luggage) await unpackFiles(directory, luggage.commit);
          await unpackIncluded(directory, included, progress.warn);
          await placeHooks(repository, directory);
        },
      };
      copy.commit = await git(repository.commonDir, ['rev-parse', '--verify', copy.commit]);
      const arrival = luggage && arrivalOf(luggage, draft);
      await createTask(project, draft, { ...request, ...arrival, commit: copy.commit, copy }, progress);
      await dropTransit(draft);
    },
    60_000,
  );
});

function isInTheWayOf(draft: Task, { id, name, branch, repository }: Task): boolean {
  const isNamesake = name === draft.name || branch === draft.branch;
  return id === draft.id || (isNamesake && repository.commonDir === draft.repository.commonDir);
}
