import { cpSync, existsSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { asideFolder, commonHooks, usersHooksPath } from '../../gates/git-hooks/layout.ts';
import { ALL_HOOKS } from '../../gates/git-hooks/names.ts';
import { isOurs } from '../../gates/git-hooks/shims.ts';
import type { Repository } from '../../git/repository.ts';
import { askGit, git } from '../../git/run.ts';
import { eraseAll, namesIn, readText } from '../../host/files.ts';
import { configHome } from '../../host/home.ts';
import { writeAtomically } from '../../store/write.ts';

// What decides a commit here and is in no commit: the user's ignore rules and hooks. Without them a host would commit what is refused here.

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'pre-merge-commit'];
const LARGEST_HOOK = 1024 * 1024;

export const habitsSchema = z.object({
  ignored: z.string(),
  /** `core.hooksPath`, where that is inside each worktree. */
  hooksPath: z.optional(z.string()),
  hooks: z.array(z.object({ name: z.string(), mode: z.int(), bytes: z.string() })),
});
type Habits = z.infer<typeof habitsSchema>;

const ownHooks = ({ commonDir }: Repository): string => join(commonDir, 'hooks.from-home');

export async function habitsOf(repository: Repository): Promise<Habits> {
  const { commonDir, root } = repository;
  const global =
    (await askGit(commonDir, ['config', '--type=path', 'core.excludesFile'])) ?? configHome('git/ignore');
  const ignored = [resolve(root, global), join(commonDir, 'info/exclude')]
    .map((path) => readText(path) ?? '')
    .join('\n');

  const path = await usersHooksPath(repository);
  const folders = path ? [resolve(root, path)] : [asideFolder(repository), commonHooks(repository)];
  const files = new Map(
    folders
      .flatMap((folder) => namesIn(folder).map((name) => [name, join(folder, name)] as const))
      .filter(([, file]) => !isOurs(file)),
  );
  const hooks = [...files].flatMap(([name, file]) => {
    // A hook may load helpers from its own folder.
    const isWanted = COMMIT_HOOKS.includes(name) || (!ALL_HOOKS.includes(name) && !name.endsWith('.sample'));
    const stats = isWanted ? statSync(file, { throwIfNoEntry: false }) : undefined;
    return stats?.isFile() && stats.size <= LARGEST_HOOK
      ? { name, mode: stats.mode & 0o700, bytes: readFileSync(file, 'base64') }
      : [];
  });
  const hasHooks = hooks.some(({ name }) => COMMIT_HOOKS.includes(name));
  return { ignored, hooksPath: path && !isAbsolute(path) ? path : undefined, hooks: hasHooks ? hooks : [] };
}

/** On the host. The gates put themselves back in front, as after any tool that installs hooks. */
export async function takeOnHabits(mirror: Repository, { ignored, hooksPath, hooks }: Habits): Promise<void> {
  // info/exclude is for what ad itself puts into worktrees.
  const rules = join(mirror.commonDir, 'info/exclude.from-home');
  writeAtomically(rules, ignored);
  await git(mirror.commonDir, ['config', 'core.excludesFile', rules]);
  const folder = ownHooks(mirror);
  for (const old of namesIn(folder)) if (!hooks.some(({ name }) => name === old)) eraseAll(join(folder, old));
  for (const { name, mode, bytes } of hooks)
    writeAtomically(join(folder, name), Buffer.from(bytes, 'base64'), { mode });
  const wanted = hooksPath ?? (hooks.length > 0 ? folder : undefined);
  if (wanted && wanted !== (await usersHooksPath(mirror)))
    await git(mirror.commonDir, ['config', '--replace-all', 'core.hooksPath', wanted]);
}

/** husky keeps its hooks in a folder of the worktree that no commit has. */
export async function placeHooks(mirror: Repository, worktree: string): Promise<void> {
  const path = await usersHooksPath(mirror);
  if (path && !existsSync(resolve(worktree, path)) && namesIn(ownHooks(mirror)).includes('.gitignore'))
    cpSync(ownHooks(mirror), resolve(worktree, path), { recursive: true });
}
