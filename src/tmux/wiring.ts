import { asCommandWord, asFormat } from './escape.ts';
import { POPUP_FLAGS } from './focus.ts';
import { readOption } from './options.ts';
import { type Command, type Socket, tmux } from './run.ts';

export interface Keys {
  pick: string;
  next: string;
}

export interface Wiring {
  /** Each key, and whether it is ours now. One that the user has bound is left alone. */
  keys: { key: string; command: keyof Keys; bound: boolean }[];
}

const SEGMENT = '#{?@ad_status,#{@ad_status} ,}';
const SEGMENT_COLUMNS = 90;
const SEEN_HOOKS = [
  'session-window-changed',
  'window-pane-changed',
  'client-session-changed',
  'client-attached',
];
/** A fixed index makes setting a hook repeatable, and keeps the user's own. */
const HOOK_INDEX = 77;

export async function isWired(socket: Socket): Promise<boolean> {
  return (await readOption(socket, 'status-right')).includes('@ad_status');
}

/** Adds the segment, the keys and the hooks that mark a pane as seen. Safe to repeat. */
export async function wireServer(socket: Socket, launcher: string, keys: Keys): Promise<Wiring> {
  const bindings = await tmux(socket, [['list-keys', '-T', 'prefix']]);
  const wanted = (['pick', 'next'] as const).map((command) => ({
    command,
    key: keys[command],
    bound: isFreeOrOurs(bindings, keys[command]),
  }));
  const actions = keyActions(launcher);
  const markSeen = `if-shell -F '#{@ad_unread}' { run-shell -b '#{q:@ad_launcher} seen #{pane_id} >/dev/null 2>&1 || :' }`;
  await tmux(socket, [
    ['set-option', '-g', '@ad_launcher', launcher],
    ...(await segmentCommands(socket)),
    ...wanted
      .filter(({ bound }) => bound)
      .map(({ key, command }) => ['bind-key', '--', key, ...actions[command]]),
    ...SEEN_HOOKS.map((hook) => ['set-hook', '-g', `${hook}[${HOOK_INDEX}]`, markSeen]),
  ]);
  return { keys: wanted };
}

function keyActions(launcher: string): Record<keyof Keys, Command> {
  // Only run-shell expands the client's name for a popup.
  const popup = [
    ...['display-popup', ...POPUP_FLAGS, '-c', "'#{client_name}'", '-e', "'AD_CLIENT=#{client_name}'"],
    ...[asFormat(asCommandWord(launcher)), 'pick', '--inline'],
  ];
  return {
    pick: ['run-shell', '-C', popup.join(' ')],
    next: ['run-shell', '-b', 'AD_CLIENT=#{q:client_name} #{q:@ad_launcher} next >/dev/null'],
  };
}

function isFreeOrOurs(bindings: string, key: string): boolean {
  const binding = bindings.split('\n').find((line) => /-T prefix +\\?(\S+)/.exec(line)?.[1] === key);
  return binding === undefined || binding.includes('AD_CLIENT=');
}

async function segmentCommands(socket: Socket): Promise<Command[]> {
  const everything = await tmux(socket, [['show-options', '-g']]);
  if (/^status-.*@ad_status/m.test(everything)) return [];
  const length = Number(await readOption(socket, 'status-right-length'));
  return [
    ['set-option', '-g', 'status-right', SEGMENT + (await readOption(socket, 'status-right'))],
    ['set-option', '-g', 'status-right-length', String(Math.min(length + SEGMENT_COLUMNS, 32_767))],
  ];
}
