import { join } from 'node:path';
import { homeFolder } from '../../host/caller.ts';
import type { Setup } from '../adapter.ts';
import { firstKeys } from '../key-bindings.ts';
import { hooksAreOff, lacksKey, readSettingsFiles, settingIn, stringsOf } from '../settings-files.ts';

const LABEL = 'OpenCode';

/** The keys that submit a prompt, or else why there are none. */
export function submitKeys({ directory, env }: Pick<Setup, 'directory' | 'env'>): string[] | string {
  const folders = [
    join(env.XDG_CONFIG_HOME || join(homeFolder(), '.config'), 'opencode'),
    directory,
    join(directory, '.opencode'),
    ...stringsOf(env.OPENCODE_CONFIG_DIR),
  ];
  const files = readSettingsFiles(
    folders.flatMap((each) => [join(each, 'tui.json'), join(each, 'tui.jsonc')]),
  );
  const { place, value = 'return' } = settingIn(files, 'keybinds', 'input_submit');
  const bindings = stringsOf(value).flatMap((each) => each.split(','));
  return firstKeys(bindings) ?? lacksKey(LABEL, "submit a conversation's first prompt", place);
}

export function warnings(setup: Setup): string[] {
  const isPure = /^(1|true)$/i.test(setup.env.OPENCODE_PURE ?? '');
  const silenced = setup.hooks && (isPure ? 'OPENCODE_PURE' : setup.args.find((arg) => arg === '--pure'));
  return [
    silenced && `${hooksAreOff(LABEL, silenced)} ad cannot send to it, stop it or answer it.`,
    submitKeys(setup),
  ].filter((each) => typeof each === 'string');
}
