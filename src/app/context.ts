import * as z from 'zod/mini';
import { Misuse } from '../errors.ts';
import { type Caller, onBehalfOf, stopIfCancelled } from '../host/caller.ts';
import { orphanedEntries } from '../store/orphans.ts';
import type { Progress } from '../tasks/progress.ts';

/** A task, `repo/task`, a branch, or a session's id or its start. Left out, the task of the caller's directory. */
export const refSchema = z.optional(z.string());
export const flagSchema = z.optional(z.boolean());

/** Each throws `Cancelled` if the person backs out. */
export interface Prompts {
  confirm(question: string): Promise<boolean>;
  choose(question: string, choices: { value: string; label: string; hint?: string }[]): Promise<string>;
  text(question: string, validate?: (text: string) => string | undefined): Promise<string>;
}

/** All that a use case knows of whoever runs it. */
export interface Context extends Caller {
  progress: Progress;
  /** Nothing where nobody can be asked. */
  prompts?: Prompts;
  /** Every confirmation has been given beforehand. */
  yes?: boolean;
}

export type UseCase<Input, Result> = (context: Context, input: Input) => Promise<Result>;

/** Something that `ad` does for the CLI, the picker or anyone else. Its result is what `--json` prints. */
export function useCase<Input extends z.ZodMiniType, Result extends z.ZodMiniType>(
  { input, result }: { input: Input; result: Result },
  run: UseCase<z.output<Input>, z.input<Result>>,
): UseCase<z.input<Input>, z.output<Result>> & { result: Result } {
  const checked = query(input, async (context, given) => result.parse(await run(context, given)));
  return Object.assign(checked, { result });
}

/** A use case that only reads, and whose result each front end shows in its own way. */
export function query<Input extends z.ZodMiniType, Result>(
  schema: Input,
  run: UseCase<z.output<Input>, Result>,
): UseCase<z.input<Input>, Result> {
  return (context, given) =>
    onBehalfOf(context, async () => {
      const input = schema.safeParse(given);
      if (!input.success) throw new Misuse(`"${input.error.issues[0]?.path.join('.')}" is missing or wrong.`);
      try {
        return await run(context, input.data);
      } catch (error) {
        // Ctrl-C also reaches git, whose failure is then no news.
        stopIfCancelled();
        throw error;
      }
    });
}

/** Finishes or takes back whatever killed commands had begun. A front end calls it before it acts. */
export function recoverIfNeeded(context: Context): Promise<void> {
  return onBehalfOf(context, async () => {
    if (orphanedEntries().length > 0) await (await import('../tasks/recover.ts')).recover(context.progress);
  });
}

/** With nobody to ask, the answer is no. */
export async function confirm({ yes, prompts }: Context, question: string): Promise<boolean> {
  return yes || ((await prompts?.confirm(question)) ?? false);
}
