import type { Call } from '../shell/call.ts';
import { type Parsed, parseOptions } from './options.ts';

const SPEC = `repo|R= title|t= body|b= body-file|F= base|B= head|H= label|l= assignee|a= reviewer= subject=
  author-email|A= match-head-commit= dry-run disable-auto`;

/** The options and remaining operands of `gh pr <verb>`. */
export function readPullRequestCall({ program, args }: Call, ...verbs: string[]): Parsed | undefined {
  if (program !== 'gh') return undefined;
  const parsed = parseOptions(args, SPEC);
  const [noun, verb = '', ...operands] = parsed.operands;
  const acts = noun === 'pr' && verbs.includes(verb) && !parsed.has('help', 'dry-run', 'disable-auto');
  return acts ? { ...parsed, operands } : undefined;
}
