import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import * as z from 'zod/mini';
import type { Launch } from '../agents/adapter.ts';
import type { Agent } from '../agents/choose.ts';
import { loadProject } from '../config/load.ts';
import { Failure } from '../errors.ts';
import { type Commit, commitsBetween } from '../git/branches.ts';
import { git, WITHOUT_HOOKS } from '../git/run.ts';
import { scratchCommit } from '../git/snapshot.ts';
import { diffTrees, type Workbench } from '../git/trees.ts';
import { stopIfCancelled } from '../host/caller.ts';
import { inheritedEnvironment } from '../sessions/launching/environment.ts';
import { ensureLauncher } from '../store/launcher.ts';
import { step } from '../tasks/progress.ts';
import type { Task } from '../tasks/record.ts';
import { type Version, versionNow, withWorkbench } from '../tasks/review/changes.ts';
import { commentsFolder, loadComments } from '../tasks/review/comments.ts';
import { failureExcerpt } from '../text/excerpt.ts';
import { abridge, oneLine } from '../text/plain.ts';
import { shellLine } from '../text/shell.ts';
import { refSchema, useCase } from './context.ts';
import { anywhere } from './hosts/anywhere.ts';
import { findTask } from './refs.ts';
import { chooseAgent } from './start.ts';

const LIMIT_MINUTES = 30;
const REPLY_LENGTH = 4000;

/** The copy has one commit for all of them, so their subjects are what says what the work was for. */
const promptFor = ({ id, name }: Task, commits: Commit[], comment: string): string =>
  [
    `Review the work that another agent has done for the task "${name}". You are in a copy, where "git diff HEAD~" shows all of it.`,
    ...abridge(commits.map(({ subject }) => `One of its commits says: ${oneLine(subject)}`)),
    'Look for what would go wrong: bugs, missed cases, risks, and tests that prove nothing. Leave taste aside, and change no file.',
    'Leave each finding as a comment on the line that it is about, with one command each:',
    `${comment} ${id} <path>:<line>[-<line>] '<what is wrong, and how to mend it>'`,
    'Nobody can answer a question. End with two sentences on the whole.',
  ].join('\n');

/** Has another agent read a copy of the task's files, and leave comments. */
export const secondOpinion = anywhere(
  { name: 'secondOpinion', runsPrograms: true },
  useCase(
    {
      input: z.object({ ref: refSchema, by: z.string() }),
      result: z.object({ agent: z.string(), comments: z.array(z.string()), reply: z.string() }),
    },
    async (context, { ref, by }) => {
      const { progress } = context;
      const task = await findTask(context, ref);
      if (task.fork)
        throw new Failure(`${task.name} is from a fork, whose settings an unattended agent would obey.`, {
          hint: `Read it yourself: ad review ${task.name}`,
        });
      const agent = await chooseAgent(
        context,
        await loadProject(task.repository, progress.warn, task.base),
        by,
      );
      const { name, label, unattended } = agent.adapter;
      if (!unattended)
        throw new Failure(`${label} cannot review by itself.`, { hint: 'Try: --by claude, or --by codex' });
      const idsNow = () =>
        loadComments(task, progress.warn)
          .filter(({ author }) => author === name)
          .map(({ id }) => id);
      const before = idsNow();
      const read = step(`${label} reads ${task.name}`, () =>
        withWorkbench(task, async (bench) => {
          const version = await versionNow(bench, task);
          if ((await diffTrees(bench, version.fork, version.tree)).length === 0)
            throw new Failure(`${task.name} has no changes to review.`);
          const writable = commentsFolder(task);
          mkdirSync(writable, { recursive: true });
          const commits = await commitsBetween(bench.cwd, version.fork, 'HEAD');
          // Codex runs commands in a login shell, which may set a PATH of its own.
          const comment = shellLine([ensureLauncher(), 'comment']);
          const launch = unattended({
            ...{ sessionId: randomUUID(), args: agent.args, prompt: promptFor(task, commits, comment) },
            ...{ commands: [comment, 'ad comment', 'git diff', 'git show'], writable },
          });
          return runIn(await copyOf(bench, version), agent, launch, context.signal);
        }),
      );
      await progress.steps([read]);
      return { agent: name, comments: idsNow().filter((id) => !before.includes(id)), reply: read.result };
    },
  ),
);

/** A repository of its own, so that nothing done there reaches the task. Its last commit is all of the task's work. */
async function copyOf({ cwd, scratch }: Workbench, { fork, tree }: Version): Promise<string> {
  const copy = join(scratch.folder, 'review');
  const format = await git(cwd, ['rev-parse', '--show-object-format']);
  await git(scratch.folder, ['init', '--quiet', '--template=', `--object-format=${format}`, copy]);
  appendFileSync(join(copy, '.git/objects/info/alternates'), `${scratch.objects}\n`);
  // A link could lead back to the real files.
  await git(copy, ['config', 'core.symlinks', 'false']);
  const base = await scratchCommit(copy, `${fork}^{tree}`, [], 'The base');
  const work = await scratchCommit(copy, `${tree}^{tree}`, [base], 'The work to review');
  await git(copy, [...WITHOUT_HOOKS, 'reset', '--quiet', '--hard', '--no-recurse-submodules', work], {
    env: { GIT_LFS_SKIP_SMUDGE: '1' },
  });
  return copy;
}

async function runIn(
  copy: string,
  { program, adapter }: Agent,
  { args, env }: Launch,
  signal: AbortSignal,
): Promise<string> {
  const { failed, timedOut, stdout, all } = await execa(program, args, {
    cwd: copy,
    env: { ...inheritedEnvironment(), ...env, PWD: copy, AD_REVIEWER: adapter.name, AD_REVIEW_COPY: copy },
    extendEnv: false,
    ...{ stdin: 'ignore', all: true, reject: false, cancelSignal: signal, timeout: LIMIT_MINUTES * 60_000 },
  });
  stopIfCancelled();
  if (!failed) return stdout.trim().slice(-REPLY_LENGTH);
  throw new Failure(
    `${adapter.label} ${timedOut ? `was stopped after ${LIMIT_MINUTES} minutes` : 'has failed'}.`,
    {
      fault: 'machine',
      details: failureExcerpt(all ?? ''),
      hint: 'Any comments that it has left are kept.',
    },
  );
}
