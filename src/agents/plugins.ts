import { plugin as claude } from './claude/plugin.ts';
import { plugin as codex } from './codex/plugin.ts';
import { plugin as gemini } from './gemini/plugin.ts';
import { plugin as opencode } from './opencode/plugin.ts';
import { plugin as pi } from './pi/plugin.ts';
import type { Plugin } from './plugin.ts';

/** Apart from the adapters, so that only the commands which set things up load them. */
export const PLUGINS = new Map<string, Plugin>(Object.entries({ claude, codex, pi, gemini, opencode }));
