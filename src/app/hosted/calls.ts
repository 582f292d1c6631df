import * as z from 'zod/mini';
import { knownAdapters, locate } from '../../agents/choose.ts';
import { loadUserSettings } from '../../config/load.ts';
import { comment, dropComments } from '../comment.ts';
import { query, type UseCase } from '../context.ts';
import { changedFiles, patch } from '../diff.ts';
import { park } from '../park.ts';
import { conversation, diagrams, explain, peek, tail } from '../read.ts';
import { restart, resume } from '../resume.ts';
import { markAllReviewed, review, sendComments } from '../review.ts';
import { rewind } from '../rewind.ts';
import { secondOpinion } from '../second-opinion.ts';
import { approve, choose, reject, send, stop } from '../talk.ts';
import { test } from '../test.ts';
import { adopt, prepare } from './arrival.ts';
import * as steps from './worktree.ts';

const agents = query(z.object({}), async () => {
  const settings = loadUserSettings(() => {});
  return knownAdapters(settings).flatMap((adapter) =>
    !adapter.plain && locate(adapter, settings) ? adapter.name : [],
  );
});

const WHOLE = [
  ...[send, approve, reject, choose, stop, resume, restart, park],
  ...[
    changedFiles,
    patch,
    review,
    markAllReviewed,
    sendComments,
    comment,
    dropComments,
    secondOpinion,
    rewind,
    test,
  ],
  ...[conversation, tail, diagrams, peek, explain],
];
const WITH_LOGIN = ['adopt', 'agents', 'commit', 'remove'];

/** All that another machine can ask of this one, by name. */
export const CALLS = new Map<string, { run: UseCase<never, unknown>; runsPrograms?: boolean }>([
  ...WHOLE.map((run) => [run.onHost.name, { run, ...run.onHost }] as const),
  ...Object.entries({ ...steps, prepare, adopt, agents, ping: async () => {} }).map(
    ([name, run]) => [name, { run, runsPrograms: WITH_LOGIN.includes(name) }] as const,
  ),
]);
