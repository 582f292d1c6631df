import { capture } from '../../host/run.ts';
import type { Call } from '../shell/call.ts';
import { type Parsed, parseOptions } from './options.ts';

const SPEC = `repo|R= title|t= body|b= body-file|F= base|B= head|H= label|l= assignee|a= reviewer= subject=
  author-email|A= match-head-commit= dry-run disable-auto`;

/** A hook that times out lets the command through, so the network gets little time. */
const PATIENCE_MS = 2500;

/** The options and remaining operands of `gh pr <verb>`. */
export function readPullRequestCall({ program, args }: Call, ...verbs: string[]): Parsed | undefined {
  if (program !== 'gh') return undefined;
  const parsed = parseOptions(args, SPEC);
  const [noun, verb = '', ...operands] = parsed.operands;
  const acts = noun === 'pr' && verbs.includes(verb) && !parsed.has('help', 'dry-run', 'disable-auto');
  return acts ? { ...parsed, operands } : undefined;
}

/** One field of an open pull request, if `gh` can tell in time. */
export async function askGitHub(
  directory: string,
  field: string,
  ...selector: string[]
): Promise<string | undefined> {
  const args = [
    'pr',
    'view',
    ...selector,
    '--json',
    `${field},state`,
    '--jq',
    `select(.state == "OPEN").${field}`,
  ];
  const result = await capture('gh', args, { cwd: directory, timeout: PATIENCE_MS }).catch(() => undefined);
  return (result?.code === 0 && result.stdout.trim()) || undefined;
}
