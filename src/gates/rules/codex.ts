import type { Settings } from '../../config/schema.ts';
import { findProgram } from '../../host/programs.ts';
import type { CheckoutFacts, JudgedCall } from '../commands/facts.ts';
import { parseOptions } from '../commands/options.ts';
import { isTaskWorktree } from '../scope.ts';
import type { Call } from '../shell/call.ts';
import { pathFrom } from '../shell/call.ts';
import type { Verdict } from '../verdict.ts';

const COMPANION = /(^|\/)codex-companion(\.mjs)?$/;

/** The arguments that a call gives to the script through which Claude Code hands work to Codex. */
export function companionArguments({ program, args }: Call): string[] | undefined {
  if (COMPANION.test(program)) return args;
  const script = args.findIndex((arg) => !arg.startsWith('-'));
  return /^(node|bun)$/.test(program) && COMPANION.test(args[script] ?? '')
    ? args.slice(script + 1)
    : undefined;
}

/** Work handed to Codex in a worktree must be able to write there. */
export async function judgeCodexWrite({
  call,
  repositories,
  settings,
}: JudgedCall): Promise<Verdict | undefined> {
  const args = companionArguments(call);
  if (!args || settings.gates?.codex_write === false) return undefined;
  const { operands, has, values } = parseOptions(args, 'write cwd|C= model|m= effort= prompt-file=');
  if (operands[0] !== 'task' || has('write', 'help')) return undefined;
  const checkout = (await repositories.placeOf(pathFrom(call.directory, values('cwd').at(-1) ?? '.')))
    ?.checkout;
  if (!checkout || checkout.gitDir === checkout.repository.commonDir) return undefined;
  return {
    gate: 'codex-write',
    decision: 'deny',
    message: 'Codex would get this work without being able to write in the worktree.',
    hint: 'Run it again with --write.',
  };
}

/** What an agent is told when its plan is approved. */
export function delegationAdvice({ checkout }: CheckoutFacts, settings: Settings): string | undefined {
  if (
    settings.gates?.codex_delegation === false ||
    !isTaskWorktree(checkout.gitDir) ||
    !findProgram('codex')
  ) {
    return undefined;
  }
  return (
    'Carry out this plan yourself. Hand it to Codex only if the user asked for that, or if it is large: ' +
    'ten files or more, or about 3,000 lines. If you do, give Codex this worktree and leave to write in it (--write).'
  );
}
