import { basename, dirname } from 'node:path';
import { shellLine } from '../../text/shell.ts';
import { type Call, pathFrom, UNKNOWN } from '../shell/call.ts';
import { type OptionSpec, type Parsed, parseOptions } from './options.ts';

const MERGING = 'strategy|s= strategy-option|X= gpg-sign|S? cleanup= no-verify';
const SEQUENCING = 'abort quit skip continue';

const SPECS = new Map<string, OptionSpec>(
  Object.entries({
    commit: `message|m= file|F= reuse-message|C= reedit-message|c= fixup= squash= author= date= template|t= trailer=
      cleanup= pathspec-from-file= gpg-sign|S? untracked-files|u? no-verify|n edit|e dry-run short long porcelain null|z`,
    merge: `${MERGING} ${SEQUENCING} message|m= file|F= into-name=`,
    pull: `${MERGING} dry-run depth= jobs|j? rebase|r?`,
    rebase: `${MERGING} ${SEQUENCING} onto= exec|x=`,
    'cherry-pick': `${MERGING} ${SEQUENCING} no-commit|n mainline|m=`,
    revert: `${MERGING} ${SEQUENCING} no-commit|n mainline|m=`,
    am: `${SEQUENCING} no-verify|n show-current-patch? gpg-sign|S?`,
    push: `force|f force-with-lease? force-if-includes mirror all branches delete|d dry-run|n no-verify
      push-option|o= repo= receive-pack= exec=`,
    reset: 'hard soft mixed merge keep',
    clean: 'force|f dry-run|n interactive|i exclude|e=',
    checkout: 'branch|b= reset-branch|B= orphan= detach|d force|f patch|p track|t? pathspec-from-file=',
    switch: 'create|c= force-create|C= orphan= detach|d force|f discard-changes track|t?',
    restore: 'source|s= staged|S worktree|W patch|p pathspec-from-file=',
    rm: 'force|f cached dry-run|n pathspec-from-file=',
    branch: 'delete|d force-delete|D force|f move|m force-move|M remotes|r set-upstream-to|u= format= sort=',
    stash: 'message|m= include-untracked|u all|a pathspec-from-file=',
    worktree: 'force|f branch|b= reset-branch|B= detach|d reason=',
    'update-ref': 'delete|d message|m=',
    config: 'file|f= type= get get-all unset unset-all remove-section',
    'checkout-index': 'force|f all|a stdin prefix=',
    'read-tree': 'reset update|u dry-run|n',
    submodule: 'force|f',
    bisect: '',
    'for-each-repo': 'config=',
    difftool: 'extcmd|x=',
    init: 'initial-branch|b= template= separate-git-dir=',
    clone: 'branch|b= origin|o= depth= config|c= reference= filter= jobs|j=',
  }),
);

const VALUED_GLOBALS = /^(-[Cc]|--(git-dir|work-tree|namespace|config-env|attr-source))$/;

export interface GitCall extends Parsed {
  verb: string;
  /** The words after the verb. */
  args: string[];
  /** The words before it. */
  globals: string[];
  /** Where git would act, after `-C` and the like. */
  directory: string | undefined;
  /** Settings given for this call alone, by their names in lower case. */
  config: Map<string, string>;
}

export function isFollowedVerb(verb: string): boolean {
  return SPECS.has(verb);
}

/** Nothing if the call is not git's, or only asks for help. */
export function readGitCall({ program, args, env, ...call }: Call): GitCall | undefined {
  if (program !== 'git') return undefined;
  const config = configInEnvironment(env);
  let { directory } = call;
  let gitDir = env.get('GIT_DIR');
  let index = 0;
  for (let arg = args[0]; arg?.startsWith('-'); arg = args[++index]) {
    if (/^(-[hv]|--(help|version|exec-path|\w+-path))$/.test(arg)) return undefined;
    const [name = '', ...inline] = arg.split('=');
    const value =
      inline.length > 0 ? inline.join('=') : VALUED_GLOBALS.test(name) ? (args[++index] ?? '') : '';
    if (name === '-C') directory = pathFrom(directory, value);
    if (name === '--git-dir') gitDir = value;
    if (name === '-c' || name === '--config-env') {
      const [key = '', ...setting] = value.split('=');
      config.set(key.toLowerCase(), name === '-c' ? setting.join('=') : UNKNOWN);
    }
  }
  if (gitDir) directory = checkoutOf(pathFrom(directory, gitDir));
  const [verb = '', ...rest] = args.slice(index);
  const parsed = parseOptions(rest, SPECS.get(verb) ?? '');
  return parsed.has('help')
    ? undefined
    : { ...parsed, verb, args: rest, globals: args.slice(0, index), directory, config };
}

/** The shell commands that git itself would run for a call, and where, if that is one known place. */
export function commandsRunBy(git: GitCall): { commands: string[]; directory?: string } {
  const { verb, args, operands, directory } = git;
  const after = (index: number) => {
    const start = args.findIndex((arg, at) => at > index && !arg.startsWith('-'));
    return start < 0 ? [] : args.slice(start);
  };
  if (verb === 'rebase' || verb === 'difftool')
    return { commands: [...git.values('exec'), ...git.values('extcmd')], directory };
  if (verb === 'bisect' && operands[0] === 'run') return { commands: [shellLine(args.slice(1))], directory };
  if (verb === 'for-each-repo')
    return { commands: [shellLine(['git', ...after(args.indexOf('--config') + 1 || -1)])] };
  if (verb !== 'submodule' || operands[0] !== 'foreach') return { commands: [] };
  const [script = '', ...rest] = after(args.indexOf('foreach'));
  return { commands: [`${script} ${shellLine(rest)}`] };
}

function checkoutOf(gitDir: string | undefined): string | undefined {
  return gitDir && basename(gitDir) === '.git' ? dirname(gitDir) : gitDir;
}

function configInEnvironment(env: Call['env']): Map<string, string> {
  const config = new Map<string, string>();
  for (const [name, key] of env) {
    const value = env.get(name.replace('_KEY_', '_VALUE_')) ?? UNKNOWN;
    if (name.startsWith('GIT_CONFIG_KEY_')) config.set(key.toLowerCase(), value);
  }
  for (const [, key = ''] of env.get('GIT_CONFIG_PARAMETERS')?.matchAll(/'([\w.-]+)'?=/g) ?? []) {
    config.set(key.toLowerCase(), UNKNOWN);
  }
  return config;
}
