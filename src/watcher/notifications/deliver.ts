import { caller } from '../../host/caller.ts';
import { findProgram } from '../../host/programs.ts';
import { capture } from '../../host/run.ts';
import { alertClients } from '../../tmux/alert.ts';
import { log } from '../log.ts';
import type { Notice } from './notice.ts';

interface Means {
  command: string | undefined;
  sound: boolean;
  directory: string | undefined;
  /** The tmux servers on which the user may be. */
  sockets: string[];
}

const TIMEOUT_MS = 10_000;

/** By the user's own command, else the desktop, else tmux. The text is only ever an argument or a variable. */
export async function deliver(notice: Notice, { command, sound, directory, sockets }: Means): Promise<void> {
  const { name, state, reason, title } = notice;
  const env = { ...caller().env, AD_TASK: name, AD_STATE: state, AD_REASON: reason, AD_TITLE: title };
  const [program, ...args] = command
    ? ['/bin/sh', '-c', command, 'ad', title, reason]
    : desktopCommand(notice, sound);
  let rings = sound;
  if (program) {
    const { code, stderr } = await capture(program, args, { env, cwd: directory, timeout: TIMEOUT_MS });
    // Without leave to notify, osascript shows nothing and exits 0 all the same.
    if (code === 0 && !program.endsWith('/osascript')) return;
    if (code === 0) rings = false;
    else log(`${command ?? program} could not notify (code ${code}), so tmux does: ${stderr}`);
  }
  await Promise.all(
    sockets.map((socket) => alertClients(socket, reason ? `${title}: ${reason}` : title, rings)),
  );
}

function desktopCommand({ title, reason, urgent }: Notice, sound: boolean): string[] {
  const [notifySend, osascript] = ['notify-send', 'osascript'].map(findProgram);
  if (osascript && !notifySend) {
    const display = `display notification (item 2 of argv) with title (item 1 of argv)${sound ? ' sound name "Glass"' : ''}`;
    return [osascript, '-e', 'on run argv', '-e', display, '-e', 'end run', '--', title, reason];
  }
  if (!notifySend) return [];
  const hint = sound ? 'string:sound-name:message-new-instant' : 'boolean:suppress-sound:true';
  // Desktops read the body as markup, and notify-send reads backslashes in it as escapes.
  const body = reason
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('\\', '\\\\');
  return [
    notifySend,
    '--app-name=ad',
    `--urgency=${urgent ? 'normal' : 'low'}`,
    `--hint=${hint}`,
    '--',
    title,
    body,
  ];
}
