import { describeCommand, type ProjectCommand } from '../config/commands.ts';
import { grantTrust, untrusted } from '../config/trust.ts';
import { Cancelled } from '../errors.ts';
import type { Repository } from '../git/repository.ts';
import { plain } from '../text/plain.ts';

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

export function askText(message: string, validate?: (text: string) => string | undefined): Promise<string> {
  return ask<string>((clack) =>
    clack.text({ ...STREAMS, message, validate: (text) => validate?.(text ?? '') }),
  );
}

export function askChoice(
  message: string,
  options: { value: string; label: string; hint?: string }[],
): Promise<string> {
  return ask<string>((clack) => clack.select({ ...STREAMS, message, options }));
}

/** `--yes` says yes; with no terminal the answer is no. */
export async function confirm(message: string, { yes }: { yes?: boolean } = {}): Promise<boolean> {
  return yes || (canAsk() && ask<boolean>((clack) => clack.confirm({ ...STREAMS, message: plain(message) })));
}

/** Shows a repository's commands that are new to the user. `--yes` accepts none, since nobody has seen them. */
export async function offerTrust(
  repository: Repository,
  commands: ProjectCommand[],
  { yes }: { yes?: boolean },
): Promise<void> {
  const unseen = untrusted(repository, commands);
  if (unseen.length === 0 || yes) return;
  const question = `Let ad run these commands from ${repository.name}?\n${unseen.map(describeCommand).join('\n')}`;
  if (await confirm(question)) grantTrust(repository, unseen);
}
