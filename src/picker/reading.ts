import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import type { Rival } from '../app/compare.ts';
import type { Context } from '../app/context.ts';
import { wordFor } from '../board/styles.ts';
import { asFailure, Failure, Misuse } from '../errors.ts';
import { caller } from '../host/caller.ts';
import { shipped } from '../host/installation.ts';
import { notesOnly } from '../tasks/progress.ts';

/** What the picker reads from transcripts. It can take seconds without a pause, which would hold up the keys. */
async function loadReaders(context: Context): Promise<Readers> {
  const [{ peek, conversation, diagrams, cost }, { describeSnapshot }, { drawAll }] = await Promise.all([
    import('../app/read.ts'),
    import('../sessions/peek/describe.ts'),
    import('../sessions/diagrams/draw.ts'),
  ]);
  return {
    Conversation: (input) => conversation(context, input),
    Diagrams: async (input) => drawAll((await diagrams(context, input)).found, input.width ?? 80),
    Peek: (input) => peek(context, input).then((each) => describeSnapshot(each, wordFor(each.state))),
    rivals: async (input) =>
      (await import('../app/compare.ts')).compare(context, { ...input, asTheyAre: true }),
    costs: async () =>
      new Map((await cost(context, { by: 'task' })).rows.map((row) => [row.key, row.cost_usd])),
  };
}

type Input = { ref?: string; width?: number };
type Results = {
  Conversation: string;
  Diagrams: string;
  Peek: string;
  rivals: Rival[];
  costs: Map<string, number | null>;
};
type Readers = { [Name in keyof Results]: (input: Input) => Promise<Results[Name]> };

/** Reads in a thread, whose memory is given back afterwards. */
export async function read<Name extends keyof Results>(
  name: Name,
  input: Input = {},
): Promise<Results[Name]> {
  const options = { argv: ['picker-thread'], workerData: { name, input }, env: caller().env };
  const [{ result, failure }] = await once(new Worker(shipped('bin', 'ad.cjs'), options), 'message');
  if (failure) throw new Failure(failure.message, failure);
  return result;
}

export async function answerPicker(): Promise<void> {
  if (isMainThread) throw new Misuse('Only the picker runs this.');
  const { name, input }: { name: keyof Results; input: Input } = workerData;
  const readers = await loadReaders({ ...caller(), progress: notesOnly(() => {}) });
  const failed = ({ message, hint }: Failure) => ({ failure: { message, hint } });
  parentPort?.postMessage(
    await readers[name](input).then(
      (result) => ({ result }),
      (error) => failed(asFailure(error)),
    ),
  );
}
