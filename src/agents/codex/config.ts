import { join, resolve } from 'node:path';
import { findCheckout } from '../../git/repository.ts';
import { caller, homeFolder } from '../../host/caller.ts';
import type { Setup } from '../adapter.ts';
import { firstKeys } from '../key-bindings.ts';
import {
  flagValues,
  hooksAreOff,
  lacksKey,
  readSettingsFiles,
  type SettingsFile,
  settingIn,
  stringsOf,
} from '../settings-files.ts';

const LABEL = 'Codex';
const SYSTEM = '/etc/codex';

/** Where each action is bound under `tui.keymap`, the most specific first. */
const ACTIONS = {
  submit: { paths: ['composer.submit', 'global.submit'], key: 'enter', purpose: 'submit a prompt' },
  interrupt: { paths: ['chat.interrupt_turn'], key: 'esc', purpose: 'interrupt a turn' },
};

export function codexHome(env: NodeJS.ProcessEnv = caller().env): string {
  return env.CODEX_HOME || join(homeFolder(), '.codex');
}

/** The layers of Codex's configuration, each of which overrides those before it. */
export async function loadConfig({ directory, args, env }: Omit<Setup, 'hooks'>): Promise<SettingsFile[]> {
  const { parse } = await import('smol-toml');
  const read = (...paths: string[]) => readSettingsFiles(paths, parse);
  const home = resolve(codexHome(env));
  const profiles = flagValues(args, '-p', '--profile').map((name) => join(home, `${name}.config.toml`));
  const own = read(join(SYSTEM, 'config.toml'), join(home, 'config.toml'), ...profiles);

  const checkout = await findCheckout(directory).catch(() => undefined);
  const folders = [directory, checkout?.repository.root ?? directory];
  const isTrusted = folders.some(
    (each) => settingIn(own, 'projects', each, 'trust_level').value === 'trusted',
  );
  const project = isTrusted ? read(join(checkout?.directory ?? directory, '.codex', 'config.toml')) : [];

  const overrides = [
    ...flagValues(args, '-c', '--config'),
    ...flagValues(args, '--disable').map((feature) => `features.${feature}=false`),
    ...flagValues(args, '-s', '--sandbox').map((mode) => `sandbox_mode=${mode}`),
  ].flatMap((setting) => {
    // Codex takes a value that is not TOML for a string.
    const quoted = setting.replace(/=(.*)/s, (_, value: string) => `=${JSON.stringify(value)}`);
    for (const text of [setting, quoted]) {
      try {
        return { place: 'its arguments', values: parse(text) };
      } catch {}
    }
    return [];
  });
  const managed = read(join(SYSTEM, 'managed_config.toml'), join(SYSTEM, 'requirements.toml'));
  return [...own, ...project, ...overrides, ...managed];
}

/** The keys for an action, or else why there are none. */
export function boundKeys(config: SettingsFile[], action: keyof typeof ACTIONS): string[] | string {
  const { paths, key, purpose } = ACTIONS[action];
  const settings = paths.map((path) => settingIn(config, 'tui', 'keymap', ...path.split('.')));
  const { place, value = key } = settings.find((each) => each.place) ?? {};
  return firstKeys(stringsOf(value)) ?? lacksKey(LABEL, purpose, place);
}

function hooksSilencedBy(config: SettingsFile[]): string | undefined {
  const managedOnly = settingIn(config, 'allow_managed_hooks_only');
  if (managedOnly.value === true && managedOnly.place?.endsWith('requirements.toml'))
    return `"allow_managed_hooks_only" in ${managedOnly.place}`;
  const name = ['hooks', 'codex_hooks'].find((each) => settingIn(config, 'features', each).place) ?? 'hooks';
  const { place, value } = settingIn(config, 'features', name);
  return value === false ? `"features.${name} = false" in ${place}` : undefined;
}

export async function warnings(setup: Setup): Promise<string[]> {
  const config = await loadConfig(setup);
  const silenced = setup.hooks && hooksSilencedBy(config);
  const keys = [boundKeys(config, 'submit'), boundKeys(config, 'interrupt')];
  return [
    ...(silenced ? [hooksAreOff(LABEL, silenced)] : []),
    ...keys.filter((each) => typeof each === 'string'),
  ];
}
