import type { Adapter } from './adapter.ts';
import { claude } from './claude/adapter.ts';
import { shell } from './shell/adapter.ts';

/** In the order in which they are looked for on PATH. */
export const ADAPTERS: Adapter[] = [claude, shell];

export const FALLBACK = shell;

export function adapterNamed(name: string): Adapter | undefined {
  return ADAPTERS.find((adapter) => adapter.name === name);
}
