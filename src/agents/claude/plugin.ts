import { join } from 'node:path';
import { readText } from '../../host/files.ts';
import type { LinkedPlugin } from '../plugin.ts';
import { PLUGIN_NAME } from '../skills.ts';
import { configFolder } from './settings.ts';

export const plugin: LinkedPlugin = {
  folder: 'claude-code',
  caveat: 'OpenCode also reads that folder, and will see the workflow skills in it.',
  // A folder among the skills that has a manifest is loaded as a whole plugin.
  link: () => join(configFolder(), 'skills', PLUGIN_NAME),
  // One from a marketplace would be loaded in place of the link.
  isInstalledByHand: () =>
    readText(join(configFolder(), 'plugins', 'installed_plugins.json'))?.includes(`"${PLUGIN_NAME}@`) ??
    false,
};
