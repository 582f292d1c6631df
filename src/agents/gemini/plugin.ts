import { join } from 'node:path';
import type { LinkedPlugin } from '../plugin.ts';
import { PLUGIN_NAME } from '../skills.ts';
import { geminiFolder } from './settings.ts';

export const plugin: LinkedPlugin = {
  folder: 'gemini',
  link: () => join(geminiFolder(), 'extensions', PLUGIN_NAME),
};
