import type { Context, Prompts, UseCase } from '../app/context.ts';
import { Cancelled } from '../errors.ts';
import { caller, untilInterrupted } from '../host/caller.ts';
import type { Progress } from '../tasks/progress.ts';
import { plain } from '../text/plain.ts';
import { note, warn } from './output.ts';

export interface SharedOptions {
  yes?: boolean;
  json?: boolean;
}

const STREAMS = { output: process.stderr };

/** Without a terminal nothing ever prompts. */
export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

async function ask<T>(prompt: (clack: typeof import('@clack/prompts')) => Promise<T | symbol>): Promise<T> {
  const answer = await prompt(await import('@clack/prompts'));
  if (typeof answer === 'symbol') throw new Cancelled();
  return answer;
}

const prompts: Prompts = {
  confirm: (question) => ask<boolean>((clack) => clack.confirm({ ...STREAMS, message: plain(question) })),
  choose: (message, options) => ask<string>((clack) => clack.select({ ...STREAMS, message, options })),
  text: (message, validate) =>
    ask<string>((clack) => clack.text({ ...STREAMS, message, validate: (text) => validate?.(text ?? '') })),
};

const steps: Progress['steps'] = async (list) => (await import('./steps.ts')).showSteps(list);

/** The context of whoever typed the command. */
export function commandContext({ yes, json }: SharedOptions = {}): Context {
  const progress = { steps, note, warn, output: json ? process.stderr : process.stdout };
  return { ...caller(), progress, prompts: canAsk() ? prompts : undefined, yes };
}

/** Runs a use case that must not be cut off anywhere: Ctrl-C stops it where it can tidy up. */
export function carefully<Input, Result>(
  run: UseCase<Input, Result>,
  input: Input,
  options: SharedOptions,
): Promise<Result> {
  return untilInterrupted(() => run(commandContext(options), input));
}
