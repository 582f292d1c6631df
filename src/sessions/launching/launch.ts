import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { type Agent, wantsHooks, warningsAbout } from '../../agents/choose.ts';
import type { Report } from '../../agents/events.ts';
import { isInteractiveShell } from '../../agents/shell/adapter.ts';
import type { Settings } from '../../config/schema.ts';
import { Failure } from '../../errors.ts';
import { caller } from '../../host/caller.ts';
import { until } from '../../host/processes.ts';
import { userShell } from '../../host/programs.ts';
import { assetPath, refreshAssets } from '../../store/installed-assets.ts';
import { ensureLauncher } from '../../store/launcher.ts';
import { statePath } from '../../store/paths.ts';
import type { Warn } from '../../store/read.ts';
import { writeAtomically } from '../../store/write.ts';
import { exportLines, shellLine, shellWord } from '../../text/shell.ts';
import {
  closePane,
  type OpenedWindow,
  openWindow,
  reusePane,
  type WindowRequest,
} from '../../tmux/windows.ts';
import { inheritedEnvironment } from './environment.ts';
import { paneSocketPath } from './pane-socket.ts';

/** Linux refuses a single argument of 128 KiB. */
const ARGUMENT_LIMIT = 100_000;
const START_TIMEOUT_MS = 15_000;
/** How many twentieths of a second a plain command waits for its socket. */
const SOCKET_WAITS = 60;

export interface SessionRequest {
  agent: Agent;
  window: Omit<WindowRequest, 'command'>;
  /** A pane to take over, instead of opening the window. */
  into?: { socket: string; pane: string };
  env: Record<string, string>;
  /** What to call a session that has no task. */
  name?: string;
  /** The id of an ended session that this one goes on from. */
  continues?: string;
  /** Reopen that session's conversation too. */
  resume?: boolean;
  /** The id of a conversation to start from a copy of. A restart does not repeat that. */
  fork?: string;
  prompt?: string;
  /** The skill to start with, and what to hand it if there is no prompt. */
  skill?: { name: string; subject: string };
  model?: string;
  /** Asked for by name. It is kept for a restart, and outranks the settings. */
  effort?: string;
  efforts?: Settings['effort'];
  /** Told of each setting of the agent's that `ad` cannot work with. */
  warn?: Warn;
}

export interface LaunchedSession extends OpenedWindow {
  sessionId: string;
}

/** Starts an agent as the command of a pane, and returns once the pane has reported in. */
export async function launchSession(request: SessionRequest): Promise<LaunchedSession> {
  ensureLauncher();
  refreshAssets();
  const { into } = request;
  const id = randomUUID();
  const file = statePath('launches', `${id}.sh`);
  const promptFile = statePath('launches', `${id}.md`);
  const command = ['/bin/sh', assetPath('shell', 'pane.sh'), file];
  let opened: OpenedWindow | undefined;
  try {
    writeAtomically(file, await launchScript(request, id, promptFile), { fsync: false });
    opened = await (into
      ? reusePane(into.socket, into.pane, command)
      : openWindow({ ...request.window, command }));
    if (await until(() => !existsSync(file), START_TIMEOUT_MS, 3))
      return { ...opened, sessionId: request.continues ?? id };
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
  const { effort = request.efforts?.default, efforts } = request;
  const { agent, model, resume, continues: sessionId = id } = request;
  const { adapter, program, lead = [], args } = agent;
  const { directory } = request.window;
  const hooks = wantsHooks(caller().env);
  const prompt = adapter.plain ? undefined : firstPrompt(request, hooks, promptFile);
  const launch = await adapter.launch({
    sessionId,
    directory,
    args,
    prompt,
    resume,
    fork: request.fork,
    model,
    effort,
    planEffort: efforts?.plan,
    hooks,
  });

  const inherited = inheritedEnvironment();
  // A session goes on with the settings folder that it began with, even if that was the default one.
  if (request.continues) for (const name of adapter.homeVariables ?? []) delete inherited[name];
  const env = { ...inherited, ...request.env, ...launch.env, AD_LAUNCH: id, AD_SOCKET: paneSocketPath(id) };
  for (const warning of await warningsAbout(agent, { directory, env, hooks })) request.warn?.(warning);
  const opening = openingReport(request, sessionId, env, prompt !== undefined);
  const isCommand = adapter.plain && !opening.facts?.quiet;
  const settings = {
    directory,
    opening: JSON.stringify(opening),
    leftover: promptFile,
    shell: opening.facts?.quiet ? '' : userShell(),
    waits: String(isCommand ? SOCKET_WAITS : 0),
  };
  return [
    ...(request.continues ? (adapter.homeVariables ?? []).map((name) => `unset ${name}`) : []),
    ...exportLines(env),
    ...Object.entries(settings).map(([name, value]) => `ad_${name}=${shellWord(value)}`),
    `set -- ${shellLine([program, ...lead, ...launch.args])}\n`,
  ].join('\n');
}

function openingReport(
  request: SessionRequest,
  session: string,
  env: Record<string, string>,
  hasPrompt: boolean,
): Report {
  const { agent, name, model, effort } = request;
  const { adapter, program, lead = [], args, definition } = agent;
  const quiet = adapter.plain === true && isInteractiveShell(program, args);
  const typedPrompt = !adapter.plain && !definition && endsInPrompt(args);
  const homes = Object.entries(env).filter(([variable]) => adapter.homeVariables?.includes(variable));
  const launch = {
    program,
    lead,
    // A prompt is conversation, which is not kept, and a restart must not submit it again.
    args: typedPrompt ? args.slice(0, args.at(-2) === '--' ? -2 : -1) : args,
    env: Object.fromEntries(homes),
    model,
    effort,
    fork: request.fork,
    definition,
    undetected: adapter.plain && !quiet && caller().env.AD_ADAPTER !== adapter.name,
  };
  const title = { text: shellLine([basename(program), ...lead, ...args]), source: 'command' } as const;
  const prompted = request.prompt
    ? ({ text: request.prompt.slice(0, 1000), source: 'prompt' } as const)
    : undefined;
  return {
    session,
    event: { type: 'launched', withPrompt: hasPrompt || typedPrompt, plain: adapter.plain },
    facts: {
      agent: adapter.name,
      name,
      directory: request.window.directory,
      quiet,
      conversed: request.resume || undefined,
      launch,
      title: (!adapter.plain && prompted) || title,
    },
  };
}

/** Whether the user's own arguments end in a prompt: several words that are no flag's value. */
function endsInPrompt(args: string[]): boolean {
  const [before = '', last = ''] = [args.at(-2), args.at(-1)];
  return before === '--' || (/^[^-].*\s/s.test(last) && !/^-[^=]*$/.test(before));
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
