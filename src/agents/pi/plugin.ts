import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { LinkedPlugin } from '../plugin.ts';
import { PLUGIN_NAME } from '../skills.ts';

/** pi expands a leading tilde itself. */
const home = (): string => (process.env.PI_CODING_AGENT_DIR || '~/.pi/agent').replace(/^~(?=\/|$)/, homedir);

export const plugin: LinkedPlugin = {
  folder: 'pi',
  link: () => resolve(home(), 'extensions', PLUGIN_NAME),
};
