import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { withChangeIn } from '../config/changed.ts';
import {
  allCommands,
  describeCommand,
  type ProjectCommand,
  projectCommandSchema,
} from '../config/commands.ts';
import { PROJECT_FILE, type Project } from '../config/load.ts';
import { starterFile } from '../config/starter.ts';
import { grantTrust, untrusted } from '../config/trust.ts';
import { Cancelled } from '../errors.ts';
import { findConvention, lintCommands } from '../gates/conventions/find.ts';
import { ensureGitHooks } from '../gates/git-hooks/install.ts';
import { HOW_TO_SWITCH_OFF, otherHabit } from '../gates/rules/commit-lint.ts';
import { gateEveryone } from '../gates/scope.ts';
import { settleDefaultBranch } from '../git/branches.ts';
import type { Repository } from '../git/repository.ts';
import { restoreHooks } from '../tasks/hooks.ts';
import { type Context, confirm, useCase } from './context.ts';
import { findProject } from './refs.ts';

/** Shows a repository's commands that are new to the user. `yes` accepts none, since nobody has seen them. */
export async function offerTrust(
  context: Context,
  repository: Repository,
  commands: ProjectCommand[],
): Promise<void> {
  const unseen = untrusted(repository, commands);
  if (unseen.length === 0 || context.yes) return;
  const question = `Let ad run these commands from ${repository.name}?\n${unseen.map(describeCommand).join('\n')}`;
  if (await confirm(context, question)) grantTrust(repository, unseen);
}

async function commandsOf(project: Project): Promise<ProjectCommand[]> {
  const convention =
    project.settings.gates?.commit_lint === false ? undefined : await findConvention(project);
  return [...(await allCommands(project)), ...lintCommands(convention)];
}

const listed = z.array(projectCommandSchema);

/** Accepts the commands of the caller's repository. `accepted` are those that were new. */
export const trust = useCase(
  { input: z.object({}), result: z.object({ commands: listed, accepted: listed }) },
  async (context) => {
    const { project, worktree } = await findProject(context);
    const both = [
      ...(await commandsOf(project)),
      ...(await allCommands(await withChangeIn(project, worktree), worktree)),
    ];
    const commands = [...new Map(both.map((each) => [describeCommand(each), each])).values()];
    const unseen = untrusted(project.repository, commands);
    const question = `Let ad run them?\n${commands.map(describeCommand).join('\n')}`;
    if (unseen.length > 0 && context.prompts && !(await confirm(context, question))) throw new Cancelled();
    if (unseen.length > 0) grantTrust(project.repository, unseen);
    return { commands, accepted: unseen };
  },
);

/** Turns the gates on for everyone in the caller's repository. `wrote` is the settings file, if one was made. */
export const init = useCase(
  { input: z.object({}), result: z.object({ repo: z.string(), wrote: z.nullable(z.string()) }) },
  async (context) => {
    const { project } = await findProject(context);
    const { repository } = project;
    await settleDefaultBranch(repository);
    await restoreHooks(project, context.progress.note);
    await ensureGitHooks(project);
    gateEveryone(repository);

    const commands = await commandsOf(project);
    const file = join(repository.root, PROJECT_FILE);
    const canWrite = !repository.bare && !existsSync(file);
    const habit = await otherHabit(project);
    const switchesOff =
      canWrite &&
      habit !== undefined &&
      (await confirm(context, `${habit} Switch it off, in a new ${PROJECT_FILE}?`));
    if (habit && !switchesOff) context.progress.note(`${habit} To switch it off, set ${HOW_TO_SWITCH_OFF}.`);
    const isWanted =
      switchesOff || (canWrite && (await confirm(context, `Write a ${PROJECT_FILE} to start from?`)));
    if (isWanted) writeFileSync(file, starterFile(commands, { lints: !switchesOff }), { flag: 'wx' });
    await offerTrust(context, repository, commands);
    return { repo: repository.name, wrote: isWanted ? file : null };
  },
);
