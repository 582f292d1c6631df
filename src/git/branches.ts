import { mkdirSync, writeFileSync } from 'node:fs';
import { readText } from '../host/files.ts';
import { type Repository, repositoryPath } from './repository.ts';
import type { GitOptions } from './run.ts';
import { askGit, entries, git, tryGit } from './run.ts';

const USUAL_DEFAULTS = ['main', 'master', 'trunk', 'develop'];

export function headsRef(branch: string): string {
  return `refs/heads/${branch}`;
}

export function resolveCommit(cwd: string, revision: string): Promise<string | undefined> {
  return askGit(cwd, ['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`]);
}

export function treeOf(cwd: string, commit: string): Promise<string> {
  return git(cwd, ['rev-parse', `${commit}^{tree}`]);
}

/** Nothing when HEAD is detached. */
export async function currentBranch(cwd: string): Promise<string | undefined> {
  return (await askGit(cwd, ['symbolic-ref', '--quiet', 'HEAD']))?.replace('refs/heads/', '');
}

export async function localBranches(cwd: string): Promise<string[]> {
  const names = await git(cwd, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads']);
  return names.split('\n').filter(Boolean);
}

/** As `origin/name`. */
export async function remoteBranches(cwd: string): Promise<string[]> {
  const names = await git(cwd, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/remotes']);
  return names.split('\n').filter((name) => name && !name.endsWith('/HEAD'));
}

export async function isAncestor(
  cwd: string,
  ancestor: string,
  descendant: string,
  { env }: GitOptions = {},
): Promise<boolean> {
  if (ancestor === descendant) return true;
  return (await tryGit(cwd, ['merge-base', '--is-ancestor', ancestor, descendant], { env })).code === 0;
}

/** The last commit of `tip` at which a ref has ever stood, as far as its reflog tells. */
export function forkPoint(cwd: string, ref: string, tip: string): Promise<string | undefined> {
  return askGit(cwd, ['merge-base', '--fork-point', ref, tip]);
}

export async function isValidBranchName(cwd: string, branch: string): Promise<boolean> {
  return !branch.startsWith('-') && (await tryGit(cwd, ['check-ref-format', headsRef(branch)])).code === 0;
}

export interface Branches {
  local: string[];
  /** The one that the primary checkout shows. */
  current: string | undefined;
  /** Where something says which it is: the remote, an earlier run, or its name. */
  defaultBranch: string | undefined;
}

export async function readBranchNames(repository: Repository): Promise<Branches> {
  const format = '--format=%(HEAD)%(refname) %(symref:lstrip=3)';
  const refs = await git(repository.commonDir, [
    'for-each-ref',
    format,
    'refs/heads',
    'refs/remotes/origin/HEAD',
  ]);
  const local = [...refs.matchAll(/^.refs\/heads\/(.+) $/gm)].map(([, name = '']) => name);
  const ofRemote = /^.refs\/remotes\/.+ (.+)$/m.exec(refs)?.[1];
  const remembered = readText(repositoryPath(repository, 'default-branch'))?.trim();
  return {
    local,
    current: /^\*refs\/heads\/(.+) $/m.exec(refs)?.[1],
    defaultBranch: [ofRemote, remembered, ...USUAL_DEFAULTS].find((name) => name && local.includes(name)),
  };
}

/** Failing all else it is the branch first seen checked out, remembered so that a later switch does not move it. */
export async function settleDefaultBranch(repository: Repository): Promise<string | undefined> {
  const known = (await readBranchNames(repository)).defaultBranch;
  if (known) return known;
  const current = await currentBranch(repository.commonDir);
  if (!current || !(await resolveCommit(repository.commonDir, headsRef(current)))) return undefined;
  mkdirSync(repositoryPath(repository), { recursive: true });
  writeFileSync(repositoryPath(repository, 'default-branch'), `${current}\n`);
  return current;
}

export async function commitsBehindUpstream(cwd: string, branch: string): Promise<number> {
  return Number(
    (await askGit(cwd, ['rev-list', '--count', `${headsRef(branch)}..${branch}@{upstream}`])) ?? 0,
  );
}

/** Deletes a branch only if it still points at `tip`. */
export async function deleteBranch(cwd: string, branch: string, tip: string): Promise<void> {
  await git(cwd, ['update-ref', '-d', headsRef(branch), tip], { detached: true });
  await tryGit(cwd, ['config', '--remove-section', `branch.${branch}`]);
}

export interface Commit {
  hash: string;
  subject: string;
  message: string;
}

/** The commits that `tip` has and `base` lacks, oldest first, without merges. */
export async function commitsBetween(
  cwd: string,
  base: string,
  tip: string,
  { withCopies = true } = {},
): Promise<Commit[]> {
  const flags = [
    '-z',
    '--no-merges',
    '--no-show-signature',
    '--reverse',
    '--encoding=UTF-8',
    '--format=%H%n%s%n%B',
  ];
  const range = withCopies ? [`${base}..${tip}`] : ['--cherry-pick', '--right-only', `${base}...${tip}`];
  return entries(await git(cwd, ['log', ...flags, ...range, '--'])).map((entry) => {
    const [hash = '', subject = '', ...lines] = entry.split('\n');
    return { hash, subject, message: lines.join('\n').trim() };
  });
}

export interface ReplacedCommit extends Omit<Commit, 'message'> {
  /** Their addresses. */
  author: string;
  committer: string;
  /** An amended or rebased commit keeps its author and that date, by which it is known. */
  hasSuccessor: boolean;
}

/** The commits of `before` of which `after` has no exact copy. */
export async function commitsReplaced(cwd: string, before: string, after: string): Promise<ReplacedCommit[]> {
  const flags = ['-z', '--no-merges', '--no-show-signature', '--left-right', '--cherry-pick'];
  const log = await git(cwd, [
    'log',
    ...flags,
    '--format=%m%n%H%n%ae%n%at%n%ce%n%s',
    `${before}...${after}`,
    '--',
  ]);
  const commits = entries(log).map((entry) => {
    const [side, hash = '', author = '', time, committer = '', subject = ''] = entry.split('\n');
    return { side, hash, author, committer, subject, authorship: `${author} ${time}` };
  });
  const successors = commits.filter(({ side }) => side === '>').map(({ authorship }) => authorship);
  return commits
    .filter(({ side }) => side === '<')
    .map((commit) => {
      const at = successors.indexOf(commit.authorship);
      if (at >= 0) successors.splice(at, 1);
      return { ...commit, hasSuccessor: at >= 0 };
    });
}
