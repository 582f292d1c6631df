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

export const SEGMENT = '#{?@ad_status,#{@ad_status} ,}';
const SHOWS_SEGMENT = /^status-.*@ad_status/m;
export const SEGMENT_COLUMNS = 90;
/** Holds `status-right-length` as it was before the segment came. */
export const LENGTH_BEFORE = '@ad_length_before';
/** A fixed index makes setting a hook repeatable, and keeps the user's own. */
export const SEEN_HOOKS = [
  'session-window-changed',
  'window-pane-changed',
  'client-session-changed',
  'client-attached',
].map((hook) => `${hook}[77]`);

export async function isWired(socket: Socket): Promise<boolean> {
  return (await readOption(socket, 'status-right')).includes('@ad_status');
}

/** Whether `wireServer` has been at this server, and no theme has dropped the segment since. */
export async function hasWiring(socket: Socket): Promise<boolean> {
  const everything = await tmux(socket, [['show-options', '-g']]);
  return /^@ad_launcher /m.test(everything) && SHOWS_SEGMENT.test(everything);
}

/** Adds the segment, the keys and the hooks that mark a pane as seen. Safe to repeat. */
export async function wireServer(socket: Socket, launcher: string, keys: Keys): Promise<Wiring> {
  const bindings = await prefixBindings(socket);
  const wanted = (['pick', 'next'] as const).map((command) => ({
    command,
    key: keys[command],
    bound: bindings.find(({ key }) => key === keys[command])?.ours ?? true,
  }));
  const actions = keyActions(launcher);
  const markSeen = `if-shell -F '#{@ad_unread}' { run-shell -b '#{q:@ad_launcher} seen #{pane_id} >/dev/null 2>&1 || :' }`;
  await tmux(socket, [
    ['set-option', '-g', '@ad_launcher', launcher],
    ...(await segmentCommands(socket)),
    ...wanted
      .filter(({ bound }) => bound)
      .map(({ key, command }) => ['bind-key', '--', key, ...actions[command]]),
    ...SEEN_HOOKS.map((hook) => ['set-hook', '-g', hook, markSeen]),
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

export async function prefixBindings(socket: Socket): Promise<{ key: string; ours: boolean }[]> {
  const listed = await tmux(socket, [['list-keys']]);
  return [...listed.matchAll(/^bind-key +(?:-r +)?-T prefix +(\S+) +(.*)/gm)].map(
    ([, word = '', action = '']) => ({
      key: word.replace(/^(["'])(.+)\1$/, '$2').replace(/\\(.)/g, '$1'),
      ours: /AD_CLIENT=.*(@ad_launcher|pick --inline)/.test(action),
    }),
  );
}

export function lengthened(length: number): number {
  return Math.min(length + SEGMENT_COLUMNS, 32_767);
}

async function segmentCommands(socket: Socket): Promise<Command[]> {
  const everything = await tmux(socket, [['show-options', '-g']]);
  if (SHOWS_SEGMENT.test(everything)) return [];
  const numberIn = (option: string) => Number(new RegExp(`^${option} (\\d+)$`, 'm').exec(everything)?.[1]);
  const [length, noted] = [numberIn('status-right-length'), numberIn(LENGTH_BEFORE)];
  // Reloading a configuration may reset the text and leave the length, which must not grow each time.
  const before = lengthened(noted) === length ? noted : length;
  return [
    ['set-option', '-g', 'status-right', SEGMENT + (await readOption(socket, 'status-right'))],
    ['set-option', '-g', LENGTH_BEFORE, String(before)],
    ['set-option', '-g', 'status-right-length', String(lengthened(before))],
  ];
}
