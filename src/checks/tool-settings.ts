import { delimiter, join } from 'node:path';
import { ADAPTERS } from '../agents/registry.ts';
import { caller, homeFolder } from '../host/caller.ts';
import { readText, stampOf } from '../host/files.ts';
import { findProgram } from '../host/programs.ts';
import { capture } from '../host/run.ts';
import { statePath } from '../store/paths.ts';
import { type Changes, GO_SKIPS } from './environment.ts';

// What the user's tools have stored outside the checkout, and would change a verdict that a stranger gets.

const USER_FILES = [
  '.npmrc',
  '.yarnrc',
  '.yarnrc.yml',
  '.config/pnpm/rc',
  '.config/uv/uv.toml',
  '.cargo/config.toml',
];

/** Has test runners run every test, and not repeat a verdict from their caches. */
export async function runningEveryTest(paths: string[], changes: Changes): Promise<Changes> {
  const uncached = { ...changes, TURBO_FORCE: 'true', NX_SKIP_NX_CACHE: 'true' };
  if (!paths.some((path) => path.endsWith('go.mod')) || !findProgram('go')) return uncached;
  // The variable takes the place of flags that `go env -w` has stored.
  const { stdout } = await capture('go', ['env', 'GOFLAGS'], {
    cwd: '/',
    env: { ...caller().env, ...changes },
  });
  const flags = stdout.split(/\s+/).filter((flag) => flag && !GO_SKIPS.test(flag));
  return { ...uncached, GOFLAGS: [...flags, '-count=1'].join(' ') };
}

/**
 * With `ignore-scripts`, npm leaves out `pretest` and `posttest` too. They are named instead of the setting being
 * switched off, which guards the user against the scripts of dependencies.
 */
export async function withScriptsAround(command: string, directory: string): Promise<string> {
  const name = /^npm (?:run )?([\w:-]+)( [^;&|]*)?$/.exec(command)?.[1];
  const manifest = name && readText(join(directory, 'package.json'));
  const [pre, post] = [`pre${name}`, `post${name}`].map((script) =>
    manifest && new RegExp(`"${script}"\\s*:`).test(manifest) ? [`npm run ${script}`] : [],
  ) as [string[], string[]];
  const isProjects = /^\s*ignore-scripts/m.test(readText(join(directory, '.npmrc')) ?? '');
  if (pre.length + post.length === 0 || isProjects || !findProgram('npm')) return command;
  const { stdout } = await capture('npm', ['config', 'get', 'ignore-scripts'], { cwd: directory });
  return stdout.trim() === 'true' ? [...pre, command, ...post].join(' && ') : command;
}

/** These say only where and by whom a command is run. Any other may change what an install builds or a test does. */
const INCIDENTAL =
  /^(_|(OLD)?PWD|SHLVL|INIT_CWD|COLUMNS|LINES|PS\d|LS_COLORS|COLORTERM|WINDOWID|GPG_TTY|AGENT_DASHBOARD_DIR|(AD|SSH|XDG_SESSION|DIRENV|STARSHIP|ATUIN|KITTY|WEZTERM|ITERM|VSCODE)_\w+|(TERM|TMUX)\w*)$/;

/** A pass or an install stands only for as long as these are the same. */
export function toolSettings(): string[] {
  const { PATH = '', ...others } = caller().env;
  const variables = Object.entries(others)
    .filter(
      ([name]) => !INCIDENTAL.test(name) && !ADAPTERS.some(({ ownVariables }) => ownVariables?.test(name)),
    )
    .map(([name, value]) => `${name}=${value}`);
  // Agents get one more folder than the user has.
  const path = new Set(PATH.split(delimiter).filter((folder) => folder !== statePath('bin')));
  return [...variables.sort(), ...path, ...USER_FILES.map((file) => stampOf(join(homeFolder(), file)))];
}
