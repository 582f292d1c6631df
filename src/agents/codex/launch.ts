import { findCheckout } from '../../git/repository.ts';
import { caller } from '../../host/caller.ts';
import { flag, type Launch, type LaunchRequest } from '../adapter.ts';
import { loadConfig } from './config.ts';
import { hookEnvironment, hookFlags } from './hook-flags.ts';
import { sandboxFlags } from './sandbox.ts';
import { invokesOurSkill, linkSkills } from './skills.ts';

const INTERACTIVE = ['resume', 'fork'];
const HEADLESS = ['exec', 'e'];
/** These take none of a conversation's flags, so they run as typed. */
const UTILITIES = [
  ...['agents', 'review', 'login', 'logout', 'mcp', 'mcp-server', 'plugin', 'app', 'app-server', 'apply'],
  ...['remote-control', 'completion', 'update', 'doctor', 'sandbox', 'debug', 'queue', 'archive', 'cloud'],
  ...['delete', 'migrate-rollouts', 'migrate-nfs-db', 'unarchive', 'exec-server', 'features', 'help'],
];
const TAKES_VALUE =
  /^(-[cimpsCa]|--(config|enable|disable|remote|remote-auth-token-env|env|image|model|local-provider|profile|sandbox|cd|add-dir|ask-for-approval))$/;
const RUNS_ELSEWHERE = /^--(remote|cloud)(=|$)/;
const CHOOSES_MODEL = /^(-m|--model(=|$))/;

export async function launch(request: LaunchRequest): Promise<Launch> {
  const { sessionId, prompt, model, effort, planEffort } = request;
  const args = request.resume ? ['resume', sessionId, ...request.args] : request.args;
  const at = args.findIndex((arg, index) => !arg.startsWith('-') && !TAKES_VALUE.test(args[index - 1] ?? ''));
  const word = args.slice(0, at).includes('--') ? '' : (args[at] ?? '');
  if (UTILITIES.includes(word)) return { args };

  const wired = request.hooks && !args.some((arg) => RUNS_ELSEWHERE.test(arg));
  // The shared server would run our hooks with the variables of whichever pane started it.
  const inProcess = wired && !HEADLESS.includes(word) && !args.includes('--no-daemon');
  // A subcommand's own `-c` hides any given before it, so ours follow the subcommand.
  const split = [...INTERACTIVE, ...HEADLESS].includes(word) ? at + 1 : 0;
  return {
    args: [
      ...args.slice(0, split),
      ...(inProcess ? ['--no-daemon'] : []),
      ...(wired ? [...hookFlags(), ...(await prepareCheckout(request))] : []),
      ...(args.some((arg) => CHOOSES_MODEL.test(arg)) ? [] : flag('--model', model)),
      ...flag('-c', effort && `model_reasoning_effort=${JSON.stringify(effort)}`),
      ...flag('-c', planEffort && `plan_mode_reasoning_effort=${JSON.stringify(planEffort)}`),
      ...args.slice(split),
      // After a space, `!` starts no shell.
      ...flag('--', prompt?.replace(/^!/, ' !')),
    ],
    env: wired ? hookEnvironment() : {},
  };
}

/** Links our skills, and returns the flags that the sandbox needs here. */
async function prepareCheckout({ directory, prompt, args }: LaunchRequest): Promise<string[]> {
  const checkout = await findCheckout(directory);
  if (!checkout?.directory) return [];
  const linked = checkout.gitDir !== checkout.repository.commonDir;
  if (linked || invokesOurSkill(prompt)) linkSkills(checkout.directory, checkout.repository);
  // The primary checkout's index lies beside the hooks and the config, which must stay read-only.
  return linked ? sandboxFlags(checkout, await loadConfig({ directory, args, env: caller().env })) : [];
}
