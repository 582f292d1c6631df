import { readOption } from './options.ts';
import { type Command, type Socket, tmux, tryTmux } from './run.ts';
import { LENGTH_BEFORE, lengthened, prefixBindings, SEEN_HOOKS, SEGMENT, SEGMENT_COLUMNS } from './wiring.ts';

/** `@ad_task` is not among them: it makes a window its task's, and goes when the window does. */
const MARKS = { '@ad_icon': ['-w', '#{window_id}'], '@ad_unread': ['-p', '#{pane_id}'] } as const;

/** The commands that take all of ours out of a running server. None if it has nothing of ours. */
export async function unwiringCommands(socket: Socket): Promise<Command[]> {
  const options = (await tmux(socket, [['show-options', '-g']])).match(/^@ad_\w+/gm) ?? [];
  const keys = (await prefixBindings(socket)).filter(({ ours }) => ours);
  return [
    ...(await segmentCommands(socket)),
    ...keys.map(({ key }) => ['unbind-key', '--', key]),
    ...(await hookCommands(socket)),
    ...(await markCommands(socket)),
    ...options.map((name) => ['set-option', '-gu', name]),
  ];
}

export async function unwireServer(socket: Socket): Promise<void> {
  for (const command of await unwiringCommands(socket)) await tmux(socket, [command]);
}

async function segmentCommands(socket: Socket): Promise<Command[]> {
  const right = await readOption(socket, 'status-right');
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
  const hooks = await Promise.all(SEEN_HOOKS.map((hook) => readOption(socket, hook)));
  return SEEN_HOOKS.filter((_, at) => hooks[at]?.includes('@ad_launcher')).map((hook) => [
    'set-hook',
    '-gu',
    hook,
  ]);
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
