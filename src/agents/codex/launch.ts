import { existsSync, mkdirSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { type Checkout, findCheckout, repositoryPath } from '../../git/repository.ts';
import { caller } from '../../host/caller.ts';
import { assetPath } from '../../store/installed-assets.ts';
import { flag, type Launch, type LaunchRequest } from '../adapter.ts';
import { type SettingsFile, settingIn, stringsOf } from '../settings-files.ts';
import { loadConfig } from './config.ts';
import { invokesOurSkill, linkSkills } from './skills.ts';

/** Seconds that each hook may take. Codex allows the last two no more than 3. */
export const TIMEOUTS = {
  SessionStart: 10,
  UserPromptSubmit: 10,
  PreToolUse: 60,
  PermissionRequest: 10,
  PostToolUse: 10,
  PreCompact: 10,
  PostCompact: 10,
  SubagentStart: 10,
  SubagentStop: 10,
  Stop: 10,
  Interrupt: 3,
  SessionEnd: 3,
};

export const hookMode = (event: string): string => (event === 'PreToolUse' ? 'gate' : 'report');

/** The script's path travels in a variable, so that the trusted text is the same in every installation. */
function hookEnvironment(): Record<string, string> {
  return { AD_HOOK_SCRIPT: assetPath('shell', 'hook.sh') };
}

/** Adds our hooks for one launch, and trusts those alone. */
function hookFlags(): string[] {
  const hooks = Object.entries(TIMEOUTS).map(([event, timeout]) => {
    // Codex runs this in the user's shell, whichever that is. After `exec`, the script's parent is Codex.
    const command = `exec /bin/sh "$AD_HOOK_SCRIPT" codex "" ${hookMode(event)}`;
    const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    return {
      setting: `hooks.${event}=[{hooks=[{type="command",command='${command}',timeout=${timeout}}]}]`,
      trust: `"/<session-flags>/config.toml:${name}:0:0"={trusted_hash="${trustHash(name, command, timeout)}"}`,
    };
  });
  const state = `hooks.state={${hooks.map(({ trust }) => trust).join(',')}}`;
  return [...hooks.map(({ setting }) => setting), state].flatMap((setting) => ['-c', setting]);
}

/** Codex hashes exactly this JSON, with its keys sorted. */
function trustHash(event_name: string, command: string, timeout: number): string {
  const { createHash } = process.getBuiltinModule('node:crypto');
  const identity = { event_name, hooks: [{ async: false, command, timeout, type: 'command' }] };
  return `sha256:${createHash('sha256').update(JSON.stringify(identity)).digest('hex')}`;
}

const WRITTEN_BY_COMMIT = ['objects', 'refs', 'logs', 'reftable', 'lfs'];

/** Opens what a commit and a test pass write to. The shared hooks and config stay closed. */
function sandboxFlags({ repository, gitDir }: Checkout, config: SettingsFile[]): string[] {
  const passes = repositoryPath(repository, 'passes');
  // Neither could be made from inside the sandbox.
  for (const folder of [passes, join(repository.commonDir, 'logs')]) mkdirSync(folder, { recursive: true });
  const shared = WRITTEN_BY_COMMIT.map((name) => join(repository.commonDir, name)).filter(existsSync);
  const roots = [...shared, gitDir, passes];
  const writable = JSON.stringify([...usersOwnRoots(config), ...roots]);
  return ['-c', `sandbox_workspace_write.writable_roots=${writable}`, ...profileFlags(config, roots)];
}

/** Our setting replaces the user's, so it repeats theirs. */
function usersOwnRoots(config: SettingsFile[]): string[] {
  const { place = '', value } = settingIn(config, 'sandbox_workspace_write', 'writable_roots');
  return stringsOf(value).map((root) =>
    root.startsWith('~') || !isAbsolute(place) ? root : resolve(dirname(place), root),
  );
}

/** A permission profile ignores `writable_roots`. As parts of the workspace, these get what it grants there, and no more. */
function profileFlags(config: SettingsFile[], roots: string[]): string[] {
  const [profile] = stringsOf(settingIn(config, 'default_permissions').value);
  if (profile && !profile.startsWith(':')) {
    const table = roots.map((root) => `${JSON.stringify(root)}=true`).join(',');
    return ['-c', `permissions={${JSON.stringify(profile)}={workspace_roots={${table}}}}`];
  }
  // A built-in profile cannot be added to. With `--add-dir`, Codex refuses to start unless it may write.
  const mayWrite = profile === ':workspace' && settingIn(config, 'sandbox_mode').value !== 'read-only';
  return mayWrite ? roots.flatMap((root) => ['--add-dir', root]) : [];
}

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
  const start = request.fork
    ? ['fork', '-C', request.directory, request.fork]
    : request.resume
      ? ['resume', '-C', request.directory, sessionId]
      : [];
  const args = [...start, ...request.args];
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
