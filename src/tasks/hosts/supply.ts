import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { allCommands } from '../../config/commands.ts';
import { loadProject, loadUserSettings, type Project } from '../../config/load.ts';
import { untrusted } from '../../config/trust.ts';
import { Failure } from '../../errors.ts';
import { findConvention, lintCommands } from '../../gates/conventions/find.ts';
import { headsRef, resolveCommit } from '../../git/branches.ts';
import { readConfig } from '../../git/config.ts';
import { askGit, git } from '../../git/run.ts';
import { callOn } from '../../hosts/call.ts';
import { exchange, mirrorName } from '../../hosts/git.ts';
import { type Host, requireHost } from '../../hosts/host.ts';
import type { Task } from '../record.ts';
import { habitsOf } from './habits.ts';

/** Its mirror keeps the name that it began with, even if the repository moves. */
export const mirrorOf = (task: Task): string => task.mirror ?? mirrorName(task.repository);

/** Holds a commit on its way to or from a task's worktree. */
export const transitRef = ({ id }: Pick<Task, 'id'>): string => `refs/ad/transit/${id}`;

/** Gives a host what a task's work depends on: the base as it is here, the settings, and the accepted commands. */
export async function supply(
  task: Task,
  host: Host = requireHost(task.host ?? ''),
  commit?: string,
): Promise<void> {
  const cwd = task.repository.commonDir;
  const project = await loadProject(task.repository, () => {}, task.base);
  const { hosts: _, tmux: __, notifications: ___, budget: ____, ...settings } = loadUserSettings(() => {});
  const convention = await findConvention(project).catch(() => undefined);
  const commands = [...(await allCommands(project)), ...lintCommands(convention)];
  const refused = untrusted(task.repository, commands);
  const [name, email, format, upstream] = await Promise.all([
    askGit(cwd, ['config', 'user.name']),
    askGit(cwd, ['config', 'user.email']),
    git(cwd, ['rev-parse', '--show-object-format']),
    askGit(cwd, ['rev-parse', '--symbolic-full-name', `${task.base}@{upstream}`]),
  ]);
  const { defaultBranch = task.base } = project;
  const input = {
    ...{ mirror: mirrorOf(task), defaultBranch, format, name, email, settings },
    habits: await habitsOf(task.repository),
    accepted: commands.filter((command) => !refused.includes(command)),
  };
  await callOn(host, 'prepare', input, z.unknown());

  // A hand-back may tell its agent to rebase onto the upstream.
  const refs = [
    headsRef(task.base),
    headsRef(defaultBranch),
    ...(upstream?.startsWith('refs/remotes/') ? [upstream] : []),
  ];
  const refspecs = ['refs/tags/*:refs/tags/*', ...(commit ? [`${commit}:${transitRef(task)}`] : [])];
  for (const ref of new Set(refs)) if (await resolveCommit(cwd, ref)) refspecs.push(`${ref}:${ref}`);
  await exchange(host, cwd, mirrorOf(task), 'push', refspecs);
}

/** A host has neither the key nor the store that a filter needs, so it would commit what was meant to be kept from git. */
export async function requireSendable({ repository }: Project, commit: string): Promise<void> {
  if (existsSync(join(repository.commonDir, 'shallow')))
    throw new Failure(`${repository.name} is a shallow clone, which cannot be sent to a host.`, {
      hint: 'Run: git fetch --unshallow',
    });
  const search = ['grep', '-l', '-E', '^[^#]*[[:space:]]filter=', commit, '--', ':(glob)**/.gitattributes'];
  if (await askGit(repository.commonDir, search))
    throw new Failure(
      `${repository.name} has files that go through a git filter, such as LFS or git-crypt.`,
      {
        hint: 'Its tasks can run only on this machine.',
      },
    );
  const submodules = await readConfig(
    repository.commonDir,
    '^submodule\\..*\\.url$',
    `--blob=${commit}:.gitmodules`,
  );
  // A host has no remote for such an address to start from.
  const relative = submodules.map(([, url]) => url).filter((url) => /^\.\.?\//.test(url));
  if (relative.length > 0)
    throw new Failure(
      `${repository.name} has submodules with a relative address, which a host cannot follow:`,
      {
        details: relative,
        hint: 'Give them whole addresses in .gitmodules, or run its tasks on this machine.',
      },
    );
}

/** For a failure that is mended in the worktree, as by a rebase: the host must have the base that it speaks of. */
export async function withBaseOnHost(task: Task, error: unknown): Promise<never> {
  if (!task.host || !(error instanceof Failure)) throw error;
  if (error.fault !== 'task' && error.code !== 'uncommitted' && !error.hint?.includes(task.directory))
    throw error;
  await supply(task).catch(() => {});
  const hint = [
    error.hint?.replaceAll(task.directory, 'its worktree'),
    `That is on ${task.host}: ad open ${task.name}`,
  ];
  throw new Failure(error.message, { ...error, hint: hint.filter(Boolean).join('\n') });
}
