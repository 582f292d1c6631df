import type { Adapter } from './adapter.ts';
import { aider } from './aider/adapter.ts';
import { claude } from './claude/adapter.ts';
import { codex } from './codex/adapter.ts';
import { gemini } from './gemini/adapter.ts';
import { opencode } from './opencode/adapter.ts';
import { pi } from './pi/adapter.ts';
import { shell } from './shell/adapter.ts';

/** In the order in which they are looked for on PATH. */
export const ADAPTERS: Adapter[] = [claude, codex, pi, gemini, opencode, aider, shell];

export const FALLBACK = shell;

export function adapterNamed(name: string): Adapter | undefined {
  return ADAPTERS.find((adapter) => adapter.name === name);
}
