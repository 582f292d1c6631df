import type * as z from 'zod/mini';
import type { UseCase } from '../context.ts';
import { OnHost } from '../refs.ts';

export interface Call {
  /** As the host knows it. */
  name: string;
  /** For a query, which has none of its own. */
  result?: z.ZodMiniType;
  /** It runs the user's programs, so the host needs their login, and the settings as they are now. */
  runsPrograms?: boolean;
  /** It sets an agent to work, which must see the base as it is now. */
  needsBase?: boolean;
  /** Its result has the task's own text, which whoever shows it makes safe. */
  isVerbatim?: boolean;
  /** After it the task is not to land by itself. */
  withdraws?: boolean;
  opensWindow?: boolean;
}

/** A use case that runs wherever its task is. Any other refuses a remote task, or sees to it by itself. */
export function anywhere<Input extends { ref?: string }, Result>(
  how: string | Call,
  run: UseCase<Input, Result> & Pick<Call, 'result'>,
): UseCase<Input, Result> & { onHost: Call } {
  const call = { result: run.result, ...(typeof how === 'string' ? { name: how } : how) };
  const wherever: UseCase<Input, Result> = (context, input) =>
    run(context, input).catch(async (error) => {
      if (!(error instanceof OnHost) || error.ref !== input.ref) throw error;
      return (await import('./forward.ts')).forward(context, call, input, error) as Result;
    });
  return Object.assign(wherever, { onHost: call });
}
