import { makesCommit } from '../commands/commits.ts';
import type { JudgedCall } from '../commands/facts.ts';
import type { GitCall } from '../commands/git-call.ts';
import type { Call } from '../shell/call.ts';
import type { Verdict } from '../verdict.ts';

const HOOK_SETTING = /^(core\.hookspath|hook\..+)$/i;

/** Variables with which hook managers, and our own hooks, are told to do nothing. */
const SWITCHES: Record<string, RegExp> = {
  HUSKY: /^0$/,
  HUSKY_SKIP_HOOKS: /^(1|true)$/,
  LEFTHOOK: /^(0|false)$/,
  LEFTHOOK_EXCLUDE: /./,
  SKIP: /./,
  AD_LANDING: /./,
};

/** Agents do not skip git hooks. */
export function judgeNoVerify({ call, git, settings }: JudgedCall): Verdict | undefined {
  const how = git && settings.gates?.no_verify !== false && (skipsOnce(git, call) ?? skipsForGood(git));
  if (!how) return undefined;
  return {
    gate: 'no-verify',
    decision: 'deny',
    message: `Agents do not skip git hooks, which ${how} would do.`,
    hint: 'Run it without that. If a hook refuses, mend what it names, or ask the user.',
  };
}

function skipsOnce(git: GitCall, { env }: Call): string | undefined {
  const runsHooks =
    makesCommit(git) || (['merge', 'pull', 'push', 'rebase'].includes(git.verb) && !git.has('abort', 'quit'));
  if (!runsHooks) return undefined;
  if (git.has('no-verify')) return '--no-verify';
  const setting = [...git.config.keys()].find((key) => HOOK_SETTING.test(key));
  const variable = Object.entries(SWITCHES).find(([name, off]) => off.test(env.get(name) ?? ''))?.[0];
  return (setting ?? variable) && `setting ${setting ?? variable}`;
}

/** Pointing `core.hooksPath` at a folder of hooks is ordinary set-up; pointing it at nothing is not. */
function skipsForGood(git: GitCall): string | undefined {
  if (git.verb !== 'config') return undefined;
  const [action] = git.operands;
  const isVerb = ['get', 'set', 'unset', 'remove-section'].includes(action ?? '');
  const [key = '', value] = git.operands.slice(isVerb ? 1 : 0);
  if (action === 'get' || git.has('get', 'get-all')) return undefined;
  const removes = git.has('unset', 'unset-all', 'remove-section') || (isVerb && action !== 'set');
  const emptiesPath = /^core\.hookspath$/i.test(key) && (value === '' || value === '/dev/null');
  const altersOurs = /^hook\.ad-/i.test(key) && (removes || value !== undefined);
  return emptiesPath || altersOurs ? `changing ${key}` : undefined;
}
