import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { LinkedPlugin } from '../plugin.ts';
import { PLUGIN_NAME } from '../skills.ts';

export const plugin: LinkedPlugin = {
  folder: 'gemini',
  link: () => resolve(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', 'extensions', PLUGIN_NAME),
};
