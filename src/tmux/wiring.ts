import { asCommandWord, asFormat } from './escape.ts';
import { FITTING_FORMATS } from './fit.ts';
import { POPUP_FLAGS } from './focus.ts';
import { readOption } from './options.ts';
import { type Command, type Socket, tmux, tryTmux } from './run.ts';

export interface Keys {
  pick: string;
  next: string;
}

export interface Wiring {
  /** Each key, and whether it is ours now. One that the user has bound is left alone. */
  keys: { key: string; command: keyof Keys; bound: boolean }[];
}

const SEGMENT = '#{?@ad_status,#{E:@ad_fit} ,}';
/** Of release 0.2.0. */
const OLD_SEGMENT = '#{?@ad_status,#{@ad_status} ,}';
const SHOWS_SEGMENT = /^status-.*@ad_(status|fit)/m;
export const SEGMENT_COLUMNS = 90;
/** Holds `status-right-length` as it was before the segment came. */
const LENGTH_BEFORE = '@ad_length_before';
/** A fixed index makes setting a hook repeatable, and keeps the user's own. */
const SEEN_HOOKS = [
  'session-window-changed',
  'window-pane-changed',
  'client-session-changed',
  'client-attached',
].map((hook) => `${hook}[77]`);
const SPLIT_HOOK = 'after-split-window[77]';
/** tmux starts a new pane in its session's folder, unless it is told another. One that runs a command is left alone. */
const IS_STRAY_SHELL = [
  '#{@ad_worktree}',
  '#{==:#{pane_start_path},#{session_path}}',
  '#{!=:#{@ad_worktree},#{session_path}}',
  '#{?default-command,#{m:*#{default-command}*,#{pane_start_command}},#{==:#{pane_start_command},}}',
].reduce((all, each) => `#{&&:${all},${each}}`);
const START_IN_WORKTREE = `if-shell -F '${IS_STRAY_SHELL}' { respawn-pane -k -c '#{@ad_worktree}' }`;

export async function isWired(socket: Socket): Promise<boolean> {
  return /@ad_(status|fit)/.test(await readOption(socket, 'status-right'));
}

/** Whether `wireServer` has been at this server, and no theme has dropped the segment since. */
export async function hasWiring(socket: Socket): Promise<boolean> {
  const everything = await tmux(socket, [['show-options', '-g']]);
  return /^@ad_launcher /m.test(everything) && SHOWS_SEGMENT.test(everything);
}

/** Adds the segment, the keys and the hooks. Safe to repeat. */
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
    ...Object.entries(FITTING_FORMATS).map((option) => ['set-option', '-g', ...option]),
    ...(await segmentCommands(socket)),
    ...wanted
      .filter(({ bound }) => bound)
      .map(({ key, command }) => ['bind-key', '--', key, ...actions[command]]),
    ...SEEN_HOOKS.map((hook) => ['set-hook', '-g', hook, markSeen]),
    ['set-hook', '-g', SPLIT_HOOK, START_IN_WORKTREE],
  ]);
  return { keys: wanted };
}

function keyActions(launcher: string): Record<keyof Keys, Command> {
  // Only run-shell expands the client's name for a popup.
  const popup = [
    ...[
      'display-popup',
      ...POPUP_FLAGS.map((flag) => `'${flag}'`),
      '-c',
      "'#{client_name}'",
      '-e',
      "'AD_CLIENT=#{client_name}'",
    ],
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

function lengthened(length: number): number {
  return Math.min(length + SEGMENT_COLUMNS, 32_767);
}

async function segmentCommands(socket: Socket): Promise<Command[]> {
  const everything = await tmux(socket, [['show-options', '-g']]);
  const right = await readOption(socket, 'status-right');
  if (right.includes(OLD_SEGMENT))
    return [['set-option', '-g', 'status-right', right.replace(OLD_SEGMENT, SEGMENT)]];
  if (SHOWS_SEGMENT.test(everything)) return [];
  const numberIn = (option: string) => Number(new RegExp(`^${option} (\\d+)$`, 'm').exec(everything)?.[1]);
  const [length, noted] = [numberIn('status-right-length'), numberIn(LENGTH_BEFORE)];
  // Reloading a configuration may reset the text and leave the length, which must not grow each time.
  const before = lengthened(noted) === length ? noted : length;
  return [
    ['set-option', '-g', 'status-right', SEGMENT + right],
    ['set-option', '-g', LENGTH_BEFORE, String(before)],
    ['set-option', '-g', 'status-right-length', String(lengthened(before))],
  ];
}

/** `@ad_task` and `@ad_worktree` are not among them: they make a window its task's, and go when the window does. */
const MARKS = { '@ad_icon': ['-w', '#{window_id}'], '@ad_unread': ['-p', '#{pane_id}'] } as const;

/** The commands that take all of ours out of a running server. None if it has nothing of ours. */
export async function unwiringCommands(socket: Socket): Promise<Command[]> {
  const options = (await tmux(socket, [['show-options', '-g']])).match(/^@ad_\w+/gm) ?? [];
  const keys = (await prefixBindings(socket)).filter(({ ours }) => ours);
  return [
    ...(await segmentRemoval(socket)),
    ...keys.map(({ key }) => ['unbind-key', '--', key]),
    ...(await hookCommands(socket)),
    ...(await markCommands(socket)),
    ...options.map((name) => ['set-option', '-gu', name]),
  ];
}

export async function unwireServer(socket: Socket): Promise<void> {
  for (const command of await unwiringCommands(socket)) await tmux(socket, [command]);
}

async function segmentRemoval(socket: Socket): Promise<Command[]> {
  const right = (await readOption(socket, 'status-right')).replace(OLD_SEGMENT, SEGMENT);
  const length = Number(await readOption(socket, 'status-right-length'));
  const hasSegment = right.includes(SEGMENT);
  // Release 0.1.0 did not note the length that it found.
  const before =
    (await readOption(socket, LENGTH_BEFORE)) || (hasSegment ? String(length - SEGMENT_COLUMNS) : '');
  const isOurLength = /^\d+$/.test(before) && lengthened(Number(before)) === length;
  return [
    ...(hasSegment ? [['set-option', '-g', 'status-right', right.replaceAll(SEGMENT, '')]] : []),
    ...(isOurLength ? [['set-option', '-g', 'status-right-length', before]] : []),
  ];
}

async function hookCommands(socket: Socket): Promise<Command[]> {
  const names = [...SEEN_HOOKS, SPLIT_HOOK];
  const hooks = await Promise.all(names.map((hook) => readOption(socket, hook)));
  return names.filter((_, at) => hooks[at]?.includes('@ad_')).map((hook) => ['set-hook', '-gu', hook]);
}

/** A format cannot tell a mark that is empty from one that is not set, so each window and pane is asked. */
async function markCommands(socket: Socket): Promise<Command[]> {
  const commands: Command[] = [];
  for (const [name, [scope, id]] of Object.entries(MARKS)) {
    const { stdout } = await tryTmux(socket, [['list-panes', '-a', '-F', id]]);
    for (const target of new Set(stdout.split('\n').filter(Boolean))) {
      const shown = await tryTmux(socket, [['show-options', '-q', scope, '-t', target, name]]);
      if (shown.stdout) commands.push(['set-option', '-qu', scope, '-t', target, name]);
    }
  }
  return commands;
}
