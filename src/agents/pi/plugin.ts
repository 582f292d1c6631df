import { resolve } from 'node:path';
import { caller, homeFolder } from '../../host/caller.ts';
import type { LinkedPlugin } from '../plugin.ts';
import { PLUGIN_NAME } from '../skills.ts';

/** pi expands a leading tilde itself. */
const home = (): string =>
  (caller().env.PI_CODING_AGENT_DIR || '~/.pi/agent').replace(/^~(?=\/|$)/, () => homeFolder());

export const plugin: LinkedPlugin = {
  folder: 'pi',
  link: () => resolve(home(), 'extensions', PLUGIN_NAME),
};
