import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { Failure } from '../errors.ts';
import { readText, realPath } from '../host/files.ts';
import { askGit, tryGit } from './run.ts';

export interface Repository {
  name: string;
  /** The folder that all worktrees share, usually `.git`. It identifies the repository. */
  commonDir: string;
  /** The primary checkout, or in a bare layout the folder that stands for the repository. */
  root: string;
  bare: boolean;
}

export interface Checkout {
  repository: Repository;
  /** The top of the worktree; nothing when asked from inside a git folder. */
  directory: string | undefined;
  /** This worktree's own git folder. */
  gitDir: string;
}

const LOCATE = ['rev-parse', '--path-format=absolute', '--git-common-dir', '--git-dir', '--show-toplevel'];

export async function findCheckout(cwd: string): Promise<Checkout | undefined> {
  if (!existsSync(cwd)) return undefined;
  // Where there is no worktree git fails at the last question, having answered the others.
  // Whether a git folder that it comes upon may be used is for the user's settings to say.
  const env = { LC_ALL: 'C', ...(basename(cwd) === '.git' ? {} : { GIT_CONFIG_PARAMETERS: undefined }) };
  const { stdout, stderr } = await tryGit(cwd, LOCATE, { env });
  const [common, gitDir, directory] = stdout.split('\n');
  if (!common || !gitDir) {
    if (stderr.includes('not a git repository')) return undefined;
    throw new Failure(`git cannot read the repository at ${cwd}.`, { details: stderr.trim().split('\n') });
  }
  const repository = await describe(realPath(common), common === gitDir ? directory : undefined);
  return { repository, directory: directory || undefined, gitDir: realPath(gitDir) };
}

async function describe(commonDir: string, knownRoot: string | undefined): Promise<Repository> {
  const checkedOut = (root: string): Repository => ({ name: basename(root), commonDir, root, bare: false });
  if (knownRoot) return checkedOut(knownRoot);
  const setting = (...args: string[]) => askGit(commonDir, ['config', '--file', 'config', ...args]);
  // Nearly every repository is a `.git` folder whose own settings say that it is not bare.
  const plainly =
    basename(commonDir) === '.git' && /^\s*bare = false$/m.test(readText(join(commonDir, 'config')) ?? '');
  if (plainly) return checkedOut(dirname(commonDir));
  const elsewhere = await setting('core.worktree');
  if (elsewhere) return checkedOut(resolve(commonDir, elsewhere));
  const root = basename(commonDir).startsWith('.') ? dirname(commonDir) : commonDir;
  const bare = root === commonDir || (await setting('--type=bool', 'core.bare')) === 'true';
  return { name: basename(root).replace(/\.git$/, ''), commonDir, root, bare };
}

export async function requireCheckout(cwd: string): Promise<Checkout> {
  const checkout = await findCheckout(cwd);
  if (checkout) return checkout;
  throw new Failure(`${cwd} is not in a git repository.`, {
    hint: 'Change to one, or make one with: git init',
  });
}

/** A path in the folder where `ad` keeps what belongs to one repository. */
export function repositoryPath(repository: Repository, ...path: string[]): string {
  return join(repository.commonDir, 'ad', ...path);
}
