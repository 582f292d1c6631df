import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { basename, delimiter } from 'node:path';
import type { Agent } from '../agents/choose.ts';
import type { Report } from '../agents/events.ts';
import { ADAPTERS } from '../agents/registry.ts';
import { Failure } from '../errors.ts';
import { withoutRepositoryVariables } from '../git/run.ts';
import { shipped } from '../host/installation.ts';
import { until } from '../host/processes.ts';
import { userShell } from '../host/programs.ts';
import { ensureLauncher } from '../store/launcher.ts';
import { statePath } from '../store/paths.ts';
import { writeAtomically } from '../store/write.ts';
import { shellLine, shellWord } from '../text/shell.ts';
import { closePane, type OpenedWindow, openWindow, type WindowRequest } from '../tmux/windows.ts';

/** Linux refuses a single argument of 128 KiB. */
const ARGUMENT_LIMIT = 100_000;
const START_TIMEOUT_MS = 15_000;

/** Variables that describe the caller's own terminal, task or package script, not the new pane. */
const NOT_INHERITED =
  /^(TMUX|TMUX_PANE|TERM|TERM_PROGRAM(_VERSION)?|TERMINFO|COLUMNS|LINES|PWD|OLDPWD|SHLVL|_|INIT_CWD|npm_\w+|AD_(LAUNCH|TASK|WORKTREE|PORT|SOCKET|CLIENT))$/;

export interface SessionRequest {
  agent: Agent;
  window: Omit<WindowRequest, 'command'>;
  env: Record<string, string>;
  prompt?: string;
  /** The skill to start with, and what to hand it if there is no prompt. */
  skill?: { name: string; subject: string };
  model?: string;
  effort?: string;
}

export interface LaunchedSession extends OpenedWindow {
  sessionId: string;
}

/** Starts an agent as the command of a new window, and returns once the pane has reported in. */
export async function launchSession(request: SessionRequest): Promise<LaunchedSession> {
  ensureLauncher();
  const id = randomUUID();
  const file = statePath('launches', `${id}.sh`);
  const promptFile = statePath('launches', `${id}.md`);
  let opened: OpenedWindow | undefined;
  try {
    writeAtomically(file, await launchScript(request, id, promptFile), { fsync: false });
    opened = await openWindow({ ...request.window, command: ['/bin/sh', shipped('shell', 'pane.sh'), file] });
    if (await until(() => !existsSync(file), START_TIMEOUT_MS, 3)) return { ...opened, sessionId: id };
    throw new Failure('The new pane did not start.', {
      hint: 'Check that this opens a window: tmux new-window',
    });
  } catch (error) {
    if (opened) await closePane(opened.socket, opened.pane);
    for (const path of [file, promptFile]) rmSync(path, { force: true });
    throw error;
  }
}

/** What `shell/pane.sh` reads. */
async function launchScript(request: SessionRequest, id: string, promptFile: string): Promise<string> {
  const { adapter, program, args } = request.agent;
  const { directory } = request.window;
  const hooks = !process.env.AD_NO_AGENT_HOOK || process.env.AD_NO_AGENT_HOOK === '0';
  const prompt = adapter.plain ? undefined : firstPrompt(request, hooks, promptFile);
  const { model, effort } = request;
  const launch = await adapter.launch({ sessionId: id, directory, args, prompt, model, effort, hooks });
  const opening: Report = {
    session: id,
    event: { type: 'launched', withPrompt: prompt !== undefined },
    facts: {
      agent: adapter.name,
      directory,
      quiet: adapter.plain ?? false,
      title: { text: shellLine([basename(program), ...args]), source: 'command' },
    },
  };
  const env = { ...inheritedEnvironment(), ...request.env, ...launch.env, AD_LAUNCH: id };
  const settings = {
    directory,
    opening: JSON.stringify(opening),
    leftover: promptFile,
    shell: adapter.plain ? '' : userShell(),
  };
  return [
    // A shell keeps some names for itself, and `command` stops those from ending the script.
    ...Object.entries(env).map(([name, value]) => `command export ${name}=${shellWord(value)} 2>/dev/null`),
    ...Object.entries(settings).map(([name, value]) => `ad_${name}=${shellWord(value)}`),
    `set -- ${shellLine([program, ...launch.args])}\n`,
  ].join('\n');
}

function firstPrompt(
  { agent, prompt, skill }: SessionRequest,
  hooks: boolean,
  file: string,
): string | undefined {
  let text = prompt;
  if (prompt && Buffer.byteLength(prompt) > ARGUMENT_LIMIT) {
    writeAtomically(file, prompt);
    text = `Your instructions are in the file ${file}. Read all of it, then follow them.`;
  }
  return (hooks && skill && agent.adapter.invokeSkill?.(skill.name, text ?? skill.subject)) || text;
}

/** The pane runs no start-up files, so it gets what the caller's shell had: keys, version managers and all. */
function inheritedEnvironment(): Record<string, string> {
  const isPassedOn = (name: string) =>
    /^[A-Za-z_]\w*$/.test(name) &&
    !NOT_INHERITED.test(name) &&
    !ADAPTERS.some((adapter) => adapter.ownVariables?.test(name));
  const kept = Object.entries(withoutRepositoryVariables(process.env)).filter(([name]) => isPassedOn(name));
  // Skills call `ad`, which need not be installed globally.
  const path = new Set([...(process.env.PATH ?? '').split(delimiter), statePath('bin')]);
  return {
    ...Object.fromEntries(kept.map(([name, value]) => [name, value ?? ''])),
    PATH: [...path].join(delimiter),
    AGENT_DASHBOARD_DIR: statePath(),
  };
}
