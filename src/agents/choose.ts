import type { Settings } from '../config/schema.ts';
import { Failure } from '../errors.ts';
import { findProgram } from '../host/programs.ts';
import type { Adapter } from './adapter.ts';
import { ADAPTERS, adapterNamed, FALLBACK } from './registry.ts';

/** An agent as this user starts it. */
export interface Agent {
  adapter: Adapter;
  /** An absolute path: the tmux server's PATH may not have it. */
  program: string;
  args: string[];
}

function locate(adapter: Adapter, settings: Settings): Agent | undefined {
  const { command = adapter.command, args = [] } = settings.agents?.[adapter.name] ?? {};
  const program = findProgram(command);
  return program ? { adapter, program, args } : undefined;
}

export function requireAgent(name: string, settings: Settings): Agent {
  const adapter = adapterNamed(name.toLowerCase());
  if (!adapter) {
    const known = ADAPTERS.map((each) => each.name).join(', ');
    throw new Failure(`There is no agent called "${name}".`, { hint: `Choose one of: ${known}` });
  }
  const agent = locate(adapter, settings);
  if (agent) return agent;
  const command = settings.agents?.[adapter.name]?.command ?? adapter.command;
  throw new Failure(`${adapter.label} is not installed: there is no program "${command}" on PATH.`, {
    hint: `Install it, or start a shell instead with: --agent ${FALLBACK.name}`,
  });
}

/** The first known agent on PATH, else a shell. */
export function firstInstalledAgent(settings: Settings): Agent {
  for (const adapter of ADAPTERS.filter((each) => !each.plain)) {
    const agent = locate(adapter, settings);
    if (agent) return agent;
  }
  return requireAgent(FALLBACK.name, settings);
}
