import { join, resolve } from 'node:path';
import { caller, homeFolder } from '../../host/caller.ts';
import { namesIn } from '../../host/files.ts';
import { parseJson } from '../../text/json.ts';
import type { Setup } from '../adapter.ts';
import { firstKeys, keysFor } from '../key-bindings.ts';
import {
  flagValues,
  hooksAreOff,
  lacksKey,
  readSettingsFiles,
  type SettingsFile,
  settingIn,
  valueAt,
} from '../settings-files.ts';

const LABEL = 'Claude Code';
const MANAGED =
  process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

/** The actions that `ad` takes with a key, and the names that Claude Code has for each, best first. */
const ACTIONS = {
  submit: { names: ['chat:submit', 'chat:queueSubmit'], purpose: 'submit a prompt' },
  cancel: { names: ['chat:cancel'], purpose: 'interrupt a turn' },
  stash: { names: ['chat:stash'], purpose: 'put a draft aside' },
};
const DEFAULT_BINDINGS = {
  enter: 'chat:submit',
  'ctrl+x enter': 'chat:queueSubmit',
  escape: 'chat:cancel',
  'ctrl+s': 'chat:stash',
};

export function configFolder(env: NodeJS.ProcessEnv = caller().env): string {
  return resolve(env.CLAUDE_CONFIG_DIR || join(homeFolder(), '.claude'));
}

/** A transcript is <config>/projects/<project>/<id>.jsonl, wherever this user keeps <config>. */
export function configFolderOf(conversation: string): string {
  return join(conversation, '../../..');
}

/** The keys for an action, or else why there are none. */
export function boundKeys(folder: string, action: keyof typeof ACTIONS): string[] | string {
  const path = join(folder, 'keybindings.json');
  const blocks = [valueAt(readSettingsFiles([path])[0]?.values, 'bindings')].flat();
  const own = blocks.filter((block) => valueAt(block, 'context') === 'Chat');
  const tables = [DEFAULT_BINDINGS, ...own.map((block) => valueAt(block, 'bindings') ?? {})];
  // A later binding of a key replaces an earlier one, however each spells it.
  const byKey = new Map(tables.flatMap(Object.entries).map((entry) => [String(keysFor(entry[0])), entry]));
  const { names, purpose } = ACTIONS[action];
  const bindings = names.flatMap((name) => [...byKey.values()].filter(([, bound]) => bound === name));
  return firstKeys(bindings.map(([binding]) => binding)) ?? lacksKey(LABEL, purpose, path);
}

/** An administrator's files, and the copy that Claude Code keeps of an organisation's settings. */
function managedFiles(env: NodeJS.ProcessEnv): SettingsFile[] {
  const dropIns = join(MANAGED, 'managed-settings.d');
  const names = namesIn(dropIns).filter((name) => /^[^.].*\.json$/.test(name));
  return readSettingsFiles([
    join(MANAGED, 'managed-settings.json'),
    ...names.sort().map((name) => join(dropIns, name)),
    join(configFolder(env), 'remote-settings.json'),
  ]);
}

function switchedOn(files: SettingsFile[], name: string): string | undefined {
  const { place, value } = settingIn(files, name);
  return value === true ? `"${name}" in ${place}` : undefined;
}

/** The setting with which Claude Code would exit at `--plugin-dir`. */
export function pluginForbiddenBy(env: NodeJS.ProcessEnv = caller().env): string | undefined {
  return switchedOn(managedFiles(env), 'disableSideloadFlags');
}

function hooksSilencedBy({ directory, args, env }: Setup): string | undefined {
  const managed = managedFiles(env);
  const given = flagValues(args, '--settings').at(-1);
  const files = [
    ...readSettingsFiles([
      join(configFolder(env), 'settings.json'),
      ...['settings.json', 'settings.local.json'].map((name) => join(directory, '.claude', name)),
      ...(given ? [resolve(directory, given)] : []),
    ]),
    { place: '--settings', values: parseJson(given ?? '') },
    ...managed,
  ];
  return (
    args.find((arg) => arg === '--bare' || arg === '--safe-mode') ??
    ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE'].find((name) =>
      /^(1|true|yes|on)$/i.test(env[name] ?? ''),
    ) ??
    switchedOn(managed, 'allowManagedHooksOnly') ??
    switchedOn(files, 'disableAllHooks')
  );
}

export function warnings(setup: Setup): string[] {
  const keys = (['submit', 'cancel'] as const).map((action) => boundKeys(configFolder(setup.env), action));
  const missing = keys.filter((each) => typeof each === 'string');
  if (!setup.hooks) return missing;
  const forbidden = pluginForbiddenBy(setup.env);
  if (forbidden) return [`${hooksAreOff(LABEL, forbidden)} It has none of ad's skills either.`, ...missing];
  const silenced = hooksSilencedBy(setup);
  return silenced ? [hooksAreOff(LABEL, silenced), ...missing] : missing;
}
