import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Cancelled, Failure } from '../errors.ts';
import { caller } from '../host/caller.ts';
import { capture, INTERRUPTED, type Result, type RunOptions } from '../host/run.ts';

/** git gives these to its hooks. Inherited, they point every other git command at the hook's repository. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|IMPLICIT_WORK_TREE|GRAFT_FILE|SHALLOW_FILE|NO_REPLACE_OBJECTS|REPLACE_REF_BASE|INTERNAL_SUPER_PREFIX|CONFIG|CONFIG_PARAMETERS)$/;

export function withoutRepositoryVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)));
}

export type GitOptions = Omit<RunOptions, 'cwd' | 'timeout'>;

/** The user's hooks are for what they do themselves. */
export const WITHOUT_HOOKS = ['-c', 'core.hooksPath=/dev/null'];

/** With `safe.bareRepository=explicit`, git will not start in a git folder, which is where much of our work is done. */
export const IN_GIT_FOLDER = 'safe.bareRepository=all';

export function isGitFolder(cwd: string): boolean {
  return (
    existsSync(join(cwd, 'HEAD')) && ['objects', 'commondir'].some((name) => existsSync(join(cwd, name)))
  );
}

/** For questions that git answers with its exit code. */
export async function tryGit(
  cwd: string,
  args: string[],
  { env, ...options }: GitOptions = {},
): Promise<Result> {
  const inherited = {
    ...withoutRepositoryVariables(caller().env),
    ...(isGitFolder(cwd) && { GIT_CONFIG_PARAMETERS: `'${IN_GIT_FOLDER}'` }),
    // Optional locks would make our reads collide with an agent's own git commands.
    GIT_OPTIONAL_LOCKS: '0',
  };
  const result = await capture('git', args, { ...options, cwd, env: { ...inherited, ...env } });
  // That is no answer, and must not pass for "no".
  if (result.code === INTERRUPTED) throw new Cancelled();
  return result;
}

export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return outputOf(args, await tryGit(cwd, args, options));
}

export function outputOf(args: string[], { code, stdout, stderr }: Result): string {
  if (code === 0) return stdout.replace(/\n$/, '');
  const verb = args.find((arg) => /^[a-z-]+$/.test(arg) && !arg.startsWith('-'));
  throw new Failure(`git ${verb} failed.`, {
    code: 'git_failed',
    fault: 'machine',
    details: (stderr || stdout).trim().split('\n'),
  });
}

/** git's answer, or nothing if it has none. */
export async function askGit(cwd: string, args: string[], options?: GitOptions): Promise<string | undefined> {
  const { code, stdout } = await tryGit(cwd, args, options);
  return code === 0 ? stdout.replace(/\n$/, '') : undefined;
}

/** Splits the output of a command that was given `-z`. */
export function entries(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

/** The input of a command that was given `-z`. */
export function asEntries(list: string[]): string {
  return list.map((entry) => `${entry}\0`).join('');
}
