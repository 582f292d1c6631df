import type { Row } from '../board/rows.ts';
import { tmuxIcon, tmuxSegments } from '../board/segment.ts';
import type { Settings } from '../config/schema.ts';
import { paneOf, type Servers } from '../sessions/panes.ts';
import { isAlive, type Session } from '../sessions/record.ts';
import { type Group, MEANING, priorityOf, shownState } from '../sessions/states.ts';
import { SEGMENT_OPTIONS } from '../tmux/fit.ts';
import { type OptionChange, writeOptions } from '../tmux/options.ts';
import { silentSockets } from '../tmux/silence.ts';

interface Picture {
  rows: Row[];
  sessions: Session[];
  servers: Servers;
  settings: Settings;
}

type Options = Map<string, OptionChange>;

/** Pushes text into tmux options, so that drawing the status line starts no process. Sends only what changed. */
export class Publisher {
  private readonly sent = new Map<string, { server: number | undefined; options: Options }>();
  /** Servers that were silent when there was something to tell them. */
  private readonly owed = new Set<string>();

  get hasWork(): boolean {
    return this.owed.size > 0;
  }

  async publish(sockets: Iterable<string>, picture: Picture): Promise<void> {
    const segments = tmuxSegments(picture.rows, picture.settings, Date.now());
    const running = [...new Set(sockets)].filter(
      (socket) => picture.servers.get(socket) || !picture.servers.has(socket),
    );
    for (const socket of this.owed) if (!running.includes(socket)) this.owed.delete(socket);
    await Promise.all(
      running.map((socket) => this.send(socket, optionsFor(socket, segments, picture), picture)),
    );
  }

  /** Blanks all that it has shown, for when nothing will keep that true. */
  async withdraw(): Promise<void> {
    const blank = (options: Options) => [...options.values()].map((option) => ({ ...option, value: '' }));
    await Promise.all([...this.sent].map(([socket, { options }]) => writeOptions(socket, blank(options))));
  }

  private async send(socket: string, options: Options, { servers }: Picture): Promise<void> {
    const server = servers.get(socket)?.pid;
    const known = this.sent.get(socket);
    const isKnown = known && known.server === server && !this.owed.has(socket);
    const changes = [...options].flatMap(([key, option]) =>
      isKnown && known.options.get(key)?.value === option.value ? [] : option,
    );
    if (await writeOptions(socket, changes)) {
      this.sent.set(socket, { server, options });
      this.owed.delete(socket);
    } else if (silentSockets().includes(socket)) this.owed.add(socket);
  }
}

function optionsFor(socket: string, segments: string[], { sessions, servers, settings }: Picture): Options {
  const options: Options = new Map();
  const set = (target: string, name: string, value: string) =>
    options.set(`${target} ${name}`, { target, name, value });
  for (const [at, name] of SEGMENT_OPTIONS.entries()) set('', name, segments[at] ?? '');

  const own = new Map([[socket, servers.get(socket)]]);
  const placed = sessions.flatMap((session) => {
    const pane = paneOf(session, own);
    return pane ? { session, pane } : [];
  });
  // Every pane that ever held a session is cleared first, so that no mark outlives its cause.
  for (const { pane } of placed) {
    set(pane.window, '@ad_icon', '');
    set(pane.id, '@ad_unread', '');
  }
  const leastUrgentFirst = placed.sort(
    (a, b) => priorityOf(shownState(b.session)) - priorityOf(shownState(a.session)),
  );
  for (const { session, pane } of leastUrgentFirst) {
    const group = groupToShow(session);
    if (group) set(pane.window, '@ad_icon', tmuxIcon(group, settings));
    if (session.unread) set(pane.id, '@ad_unread', '1');
  }
  return options;
}

function groupToShow(session: Session): Group | undefined {
  const shows = isAlive(session) ? !(session.quiet && session.state === 'idle_prompt') : session.unread;
  return shows ? MEANING[shownState(session)].group : undefined;
}
