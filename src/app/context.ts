import type * as z from 'zod/mini';
import type { ProjectCommand } from '../config/commands.ts';
import { describeCommand } from '../config/commands.ts';
import { grantTrust, untrusted } from '../config/trust.ts';
import { Misuse } from '../errors.ts';
import type { Repository } from '../git/repository.ts';
import type { Caller } from '../host/caller.ts';
import { onBehalfOf, stopIfCancelled } from '../host/caller.ts';
import type { Progress } from '../tasks/progress.ts';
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
  schemas: { input: Input; result: Result },
  run: UseCase<z.output<Input>, z.input<Result>>,
): UseCase<z.input<Input>, z.output<Result>> {
  return (context, given) =>
    onBehalfOf(context, async () => {
      const input = schemas.input.safeParse(given);
      if (!input.success) throw new Misuse(`"${input.error.issues[0]?.path.join('.')}" is missing or wrong.`);
      try {
        return schemas.result.parse(await run(context, input.data));
      } catch (error) {
        // Ctrl-C also reaches git, whose failure is then no news.
        stopIfCancelled();
        throw error;
      }
    });
}

/** With nobody to ask, the answer is no. */
export async function confirm({ yes, prompts }: Context, question: string): Promise<boolean> {
  return yes || ((await prompts?.confirm(question)) ?? false);
}

/** Shows a repository's commands that are new to the user. `yes` accepts none, since nobody has seen them. */
export async function offerTrust(
  context: Context,
  repository: Repository,
  commands: ProjectCommand[],
): Promise<void> {
  const unseen = untrusted(repository, commands);
  if (unseen.length === 0 || context.yes) return;
  const question = `Let ad run these commands from ${repository.name}?\n${unseen.map(describeCommand).join('\n')}`;
  if (await confirm(context, question)) grantTrust(repository, unseen);
}
