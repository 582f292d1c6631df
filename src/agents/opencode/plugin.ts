import { configHome } from '../../host/home.ts';
import type { LinkedPlugin } from '../plugin.ts';
import { PLUGIN_NAME } from '../skills.ts';

export const plugin: LinkedPlugin = {
  folder: 'opencode',
  entry: 'index.ts',
  link: () => configHome('opencode', 'plugins', `${PLUGIN_NAME}.ts`),
};
