import { readFileSync } from 'node:fs';
import { loadProject, type Project } from '../../config/load.ts';
import { Failure, messageOf } from '../../errors.ts';
import { treeOf } from '../../git/branches.ts';
import { findCheckout } from '../../git/repository.ts';
import { currentDirectory } from '../../host/caller.ts';
import type { Warn } from '../../store/read.ts';
import { judgeMove } from '../rules/strict.ts';
import { testsRunOn } from '../rules/test.ts';
import { gatesApply } from '../scope.ts';
import { enforce, type Verdict } from '../verdict.ts';
import { judgeCommit, judgeTree, mergeHeads } from './commit.ts';
import { callerArguments, readMessage } from './message.ts';
import { PROBE_ANSWER } from './names.ts';

interface Call {
  project: Project;
  gitDir: string;
  cwd: string;
  args: string[];
}

type Judge = (call: Call) => AsyncGenerator<Verdict | undefined>;

const JUDGES = new Map<string, Judge>([
  ['pre-commit', commit],
  ['pre-merge-commit', commit],
  ['commit-msg', message],
  ['pre-push', push],
  ['reference-transaction', transaction],
]);

/** Runs the gates for one of git's hooks, and throws if one refuses or cannot decide. */
export async function judgeGitHook(hook: string, args: string[], warn: Warn): Promise<void> {
  try {
    const cwd = currentDirectory();
    const checkout = await findCheckout(cwd);
    if (!checkout) return warn(`The ${hook} gates did not run, because ${cwd} is not a checkout.`);
    if (!gatesApply(checkout)) return;
    const call = {
      project: await loadProject(checkout.repository, warn),
      gitDir: checkout.gitDir,
      cwd,
      args,
    };
    if (hook === 'probe') return warn(PROBE_ANSWER);
    for await (const verdict of JUDGES.get(hook)?.(call) ?? []) enforce(verdict, warn);
  } catch (cause) {
    if (cause instanceof Failure) throw cause;
    throw new Failure(`The ${hook} gates could not decide, so git was stopped: ${messageOf(cause)}`, {
      cause,
      hint: 'Mend that, or switch the gate off under [gates] in .ad.toml.',
    });
  }
}

async function* commit({ project, gitDir, cwd }: Call): ReturnType<Judge> {
  yield judgeCommit(project, gitDir, cwd);
}

async function* message({ project, gitDir, cwd, args: [file = ''] }: Call): ReturnType<Judge> {
  if (project.settings.gates?.commit_lint === false || mergeHeads(gitDir).length > 0) return;
  const { judgeMessage } = await import('../rules/commit-lint.ts');
  yield judgeMessage(project, await readMessage(file, cwd), { checkout: cwd, mayRun: true });
}

async function* push({ project, cwd }: Call): ReturnType<Judge> {
  if (!testsRunOn(project, 'push')) return;
  for (const [source, tip = '', target] of inputLines()) {
    if (!target?.startsWith('refs/heads/') || isNothing(tip)) continue;
    const hint = `Check out ${source?.replace('refs/heads/', '')} with nothing uncommitted, and run: ad test`;
    yield judgeTree(project, cwd, await treeOf(cwd, tip), { hint });
  }
}

async function* transaction({ project, cwd }: Call): ReturnType<Judge> {
  // A fetch straight into a branch moves it before any ref shows that the remote has those commits.
  const caller = await callerArguments();
  const verb = caller.find((arg, at) => !arg.startsWith('-') && !/^-[cC]$/.test(caller[at - 1] ?? ''));
  if (verb === 'fetch' && !caller.slice(caller.indexOf(verb)).includes('.')) return;
  for (const [, to = '', ref] of inputLines()) {
    if (!ref?.startsWith('refs/heads/') || isNothing(to)) continue;
    yield judgeMove(project, cwd, ref.replace('refs/heads/', ''), to);
  }
}

function inputLines(): string[][] {
  return readFileSync(0, 'utf8')
    .split('\n')
    .map((line) => line.split(' '));
}

/** git gives all zeros for a ref that is being deleted. */
function isNothing(id: string): boolean {
  return !/^[0-9a-f]+$/.test(id) || /^0+$/.test(id);
}
