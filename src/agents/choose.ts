import { basename } from 'node:path';
import type { AgentSettings } from '../config/agent-schema.ts';
import type { Settings } from '../config/schema.ts';
import { Failure, messageOf } from '../errors.ts';
import { caller } from '../host/caller.ts';
import { findProgram } from '../host/programs.ts';
import type { Adapter, Setup } from './adapter.ts';
import { customAdapter } from './custom/adapter.ts';
import { ADAPTERS, adapterNamed, FALLBACK } from './registry.ts';

/** An agent as this user starts it. */
export interface Agent {
  adapter: Adapter;
  /** An absolute path: the tmux server's PATH may not have it. */
  program: string;
  /** Where the program is a wrapper, the words up to and including the agent's name. */
  lead?: string[];
  args: string[];
  /** For an agent of the user's own, what their settings say of it. */
  definition?: AgentSettings;
}

export function knownAdapters({ agents = {} }: Settings): Adapter[] {
  const own = Object.entries(agents).filter(([name]) => !adapterNamed(name));
  return [...ADAPTERS, ...own.map(([name, definition]) => customAdapter(name, definition))];
}

function definitionOf({ name }: Adapter, settings: Settings): AgentSettings | undefined {
  return adapterNamed(name) ? undefined : settings.agents?.[name];
}

function commandOf(adapter: Adapter, settings: Settings): string {
  return settings.agents?.[adapter.name]?.command ?? adapter.command;
}

export function locate(adapter: Adapter, settings: Settings): Agent | undefined {
  const program = findProgram(commandOf(adapter, settings));
  const args = settings.agents?.[adapter.name]?.args ?? [];
  return program ? { adapter, program, args, definition: definitionOf(adapter, settings) } : undefined;
}

export function requireAdapter(name: string, settings: Settings): Adapter {
  const adapters = knownAdapters(settings);
  const adapter = adapters.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (!adapter) {
    const known = adapters.map((each) => each.name).join(', ');
    throw new Failure(`There is no agent called "${name}".`, { hint: `Choose one of: ${known}` });
  }
  return adapter;
}

export function requireAgent(name: string, settings: Settings): Agent {
  const adapter = requireAdapter(name, settings);
  const agent = locate(adapter, settings);
  if (agent) return agent;
  throw new Failure(
    `${adapter.label} is not installed: there is no program "${commandOf(adapter, settings)}" on PATH.`,
    {
      hint: `Install it, or start a shell instead with: --agent ${FALLBACK.name}`,
    },
  );
}

/** The first known agent on PATH, else a shell. */
export function firstInstalledAgent(settings: Settings): Agent {
  for (const adapter of ADAPTERS.filter((each) => !each.plain)) {
    const agent = locate(adapter, settings);
    if (agent) return agent;
  }
  return requireAgent(FALLBACK.name, settings);
}

/** Programs that run another, with the words of theirs that are not yet its name. */
const RUNNERS = /^(env|npx|bunx|pnpx|uvx|pnpm|yarn|pipx|nice|nohup)$/;
const RUNNER_WORD = /^(-.*|\w+=.*|dlx|exec|run)$/s;
const TAKES_VALUE = /^(-[uCpn]|--(unset|chdir|package|from))$/;

/** Which adapter a command line is for, and how many of its words name the program. */
export function detect(words: string[], settings: Settings): { adapter: Adapter; length: number } {
  let at = 0;
  while (RUNNERS.test(basename(words[at] ?? ''))) {
    for (at++; RUNNER_WORD.test(words[at] ?? ''); at++) if (TAKES_VALUE.test(words[at] ?? '')) at++;
  }
  const name = (words[at] ?? '').replace(/(?<=.)@[^/]*$/, '');
  const matching = knownAdapters(settings).filter(
    (adapter) =>
      !adapter.plain &&
      (adapter.packages?.includes(name) ||
        [adapter.command, commandOf(adapter, settings)].some(
          (command) => basename(command) === basename(name),
        )),
  );
  // The shell adapter matches every command.
  const adapter =
    [...matching, FALLBACK].find((each) => each.name === caller().env.AD_ADAPTER) ?? matching[0] ?? FALLBACK;
  return { adapter, length: adapter.plain ? 1 : at + 1 };
}

/** The agent that runs a command line as it was typed. */
export function agentForCommand(words: string[], settings: Settings): Agent {
  const program = findProgram(words[0] ?? '');
  if (!program) throw new Failure(`There is no program "${words[0]}" on PATH.`);
  const { adapter, length } = detect(words, settings);
  return {
    adapter,
    program,
    lead: words.slice(1, length),
    args: words.slice(length),
    definition: definitionOf(adapter, settings),
  };
}

/** What the user should know of this agent's settings. A fault in reading them keeps nothing from starting. */
export async function warningsAbout({ adapter, args }: Agent, setup: Omit<Setup, 'args'>): Promise<string[]> {
  try {
    return (await adapter.warnings?.({ ...setup, args })) ?? [];
  } catch (error) {
    return [`The settings of ${adapter.label} could not be checked: ${messageOf(error)}`];
  }
}

/** False where the user wants agents to start unmodified. */
export function wantsHooks({ AD_NO_AGENT_HOOK: unmodified }: NodeJS.ProcessEnv): boolean {
  return !unmodified || unmodified === '0';
}
