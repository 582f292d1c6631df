import * as z from 'zod/mini';
import { caller } from '../host/caller.ts';
import { inheritedEnvironment } from '../sessions/launching/environment.ts';
import { forget, recall, remember } from '../tmux/memory.ts';
import type { Task } from './record.ts';

// Background work runs with the environment that the user had. That holds secrets, so tmux keeps it, and no file.

/** That of the command which started the task's agent, or of the one which asked for it to land. */
const PURPOSES = ['agent', 'landing'] as const;
export type Purpose = (typeof PURPOSES)[number];

const nameOf = ({ id }: Task, purpose: Purpose): string => `AD_${purpose}_${id.replaceAll('-', '_')}`;

export function environmentToKeep(): NodeJS.ProcessEnv {
  // A set-up may need these to reach the user's registry.
  const npm = Object.entries(caller().env).filter(([name]) => name.startsWith('npm_config_'));
  return { ...Object.fromEntries(npm), ...inheritedEnvironment() };
}

export function keepEnvironment(task: Task, purpose: Purpose, socket: string): Promise<void> {
  return remember(socket, nameOf(task, purpose), environmentToKeep());
}

/** The one that is wanted, else the other. Nothing once tmux has gone down. */
export async function keptEnvironment(task: Task, wanted: Purpose): Promise<NodeJS.ProcessEnv | undefined> {
  for (const purpose of new Set([wanted, ...PURPOSES])) {
    const env = await environmentFor(task, purpose);
    if (env) return env;
  }
  return undefined;
}

export async function hasEnvironment(task: Task, purpose: Purpose): Promise<boolean> {
  return (await environmentFor(task, purpose)) !== undefined;
}

function environmentFor(task: Task, purpose: Purpose): Promise<NodeJS.ProcessEnv | undefined> {
  return recallEnvironment(purpose === 'agent' ? task.tmux_socket : task.auto?.socket, nameOf(task, purpose));
}

export async function recallEnvironment(
  socket: string | null | undefined,
  name: string,
): Promise<NodeJS.ProcessEnv | undefined> {
  const kept = socket && (await recall(socket, name));
  if (!kept) return undefined;
  return { ...z.record(z.string(), z.string()).parse(kept.value), TMUX: `${socket},${kept.pid},0` };
}

export async function forgetEnvironments(task: Task): Promise<void> {
  const names = PURPOSES.map((purpose) => nameOf(task, purpose));
  for (const socket of new Set([task.tmux_socket, task.auto?.socket]))
    if (socket) await forget(socket, names);
}
