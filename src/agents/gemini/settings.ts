import { join, resolve } from 'node:path';
import { caller, homeFolder } from '../../host/caller.ts';
import type { Setup } from '../adapter.ts';
import { firstKeys, keysFor } from '../key-bindings.ts';
import {
  flagValues,
  hooksAreOff,
  lacksKey,
  readSettingsFiles,
  type SettingsFile,
  settingIn,
  stringsOf,
  valueAt,
} from '../settings-files.ts';
import { PLUGIN_NAME } from '../skills.ts';

const LABEL = 'Gemini CLI';
const SYSTEM = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';

const ACTIONS = {
  submit: { command: 'input.submit', key: 'enter', purpose: 'submit a prompt' },
  queue: { command: 'input.queueMessage', key: 'tab', purpose: 'queue a prompt during a turn' },
};

export function geminiFolder(env: NodeJS.ProcessEnv = caller().env): string {
  return resolve(env.GEMINI_CLI_HOME || homeFolder(), '.gemini');
}

/** A transcript is <folder>/tmp/<project>/chats/<file>. */
export function geminiFolderOf(conversation: string): string {
  return join(conversation, '../../../..');
}

function loadSettings(folder: string, directory: string, env: NodeJS.ProcessEnv = {}): SettingsFile[] {
  return readSettingsFiles([
    env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(SYSTEM, 'system-defaults.json'),
    join(folder, 'settings.json'),
    join(directory, '.gemini', 'settings.json'),
    env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM, 'settings.json'),
  ]);
}

/** The keys for an action, or else why there are none. */
export function boundKeys(folder: string, action: keyof typeof ACTIONS): string[] | string {
  const { command, key, purpose } = ACTIONS[action];
  const path = join(folder, 'keybindings.json');
  let bindings = [key];
  for (const entry of [readSettingsFiles([path])[0]?.values].flat()) {
    const named = [...stringsOf(valueAt(entry, 'keys')), ...stringsOf(valueAt(entry, 'key'))];
    const isNamed = (binding: string) =>
      named.some((each) => String(keysFor(each)) === String(keysFor(binding)));
    if (valueAt(entry, 'command') === command) bindings = [...named, ...bindings];
    if (valueAt(entry, 'command') === `-${command}`) bindings = bindings.filter((each) => !isNamed(each));
  }
  return firstKeys(bindings) ?? lacksKey(LABEL, purpose, path);
}

/** The user has a hook that may send it back to work, and its title will say when none has. */
export function mayRetryTurns(conversation: string, directory: string): boolean {
  const files = loadSettings(geminiFolderOf(conversation), directory);
  const ui = (name: string) => settingIn(files, 'ui', name).value;
  const hasTitle = ui('hideWindowTitle') !== true && ui('dynamicWindowTitle') !== false;
  const isLegible = settingIn(files, 'ui', 'accessibility', 'screenReader').value !== true;
  return hasTitle && isLegible && settingIn(files, 'hooks', 'AfterAgent').place !== undefined;
}

export function warnings({ directory, args, env, hooks }: Setup): string[] {
  const folder = geminiFolder(env);
  const files = loadSettings(folder, directory, env);
  const where = (name: string, applies: (value: unknown) => boolean) => {
    const { place, value } = settingIn(files, ...name.split('.'));
    return applies(value) ? `"${name}" in ${place}` : undefined;
  };
  const extensions = flagValues(args, '-e', '--extensions').flatMap((each) => each.split(','));
  const silenced =
    where('hooksConfig.enabled', (value) => value === false) ??
    where('admin.extensions.enabled', (value) => value === false) ??
    where('hooksConfig.disabled', (value) => stringsOf(value).includes(PLUGIN_NAME)) ??
    (extensions.length > 0 && !extensions.includes(PLUGIN_NAME) ? '--extensions' : undefined);
  const screenReader =
    args.find((arg) => arg === '--screen-reader') ??
    where('ui.accessibility.screenReader', (value) => value === true);
  return [
    hooks && silenced && hooksAreOff(LABEL, silenced),
    screenReader &&
      `ad cannot read the screen of ${LABEL}, because of ${screenReader}. It cannot send to it or answer its dialogs, and misses an interruption.`,
    boundKeys(folder, 'submit'),
  ].filter((each) => typeof each === 'string');
}
