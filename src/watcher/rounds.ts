import { existsSync } from 'node:fs';
import { releaseRequest, waitingRequests } from '../agents/requests.ts';
import { buildRows } from '../board/rows.ts';
import { SERVERS_FOLDER, wiredSockets } from '../board/servers.ts';
import { loadUserSettings } from '../config/load.ts';
import type { Settings } from '../config/schema.ts';
import { messageOf } from '../errors.ts';
import { currentBranch } from '../git/branches.ts';
import {
  gatherEvidence,
  isUnsettled,
  loadServers,
  paneOf,
  type Servers,
  serverOf,
  socketsOf,
} from '../sessions/evidence.ts';
import { fold } from '../sessions/fold.ts';
import { appendHistory } from '../sessions/history.ts';
import {
  type Delivery,
  discardLetter,
  INBOX,
  type Letter,
  listInbox,
  openLetter,
} from '../sessions/inbox.ts';
import { isAlive, type Session } from '../sessions/record.ts';
import { statePath } from '../store/paths.ts';
import { pinningOf } from '../tasks/pull-requests/pins.ts';
import { loadTasks, TASKS_FOLDER } from '../tasks/record.ts';
import { BudgetChecker } from './budget/checker.ts';
import { HookKeeper } from './hook-keeper.ts';
import { Ledger } from './ledger.ts';
import { log } from './log.ts';
import { isDue } from './notifications/notice.ts';
import { notify } from './notifications/notify.ts';
import { Publisher } from './publisher.ts';
import { PullRequestPoller } from './pull-request-poller.ts';
import { reloading } from './reload.ts';
import { ReportSockets } from './report-sockets.ts';

/** A backlog is taken in parts, so that the status line and the lock stay fresh meanwhile. */
const LETTERS_PER_ROUND = 500;

/** The watcher's work: what it does when mail comes, and what it does every second. */
export class Rounds {
  private readonly ledger = new Ledger();
  private readonly publisher = new Publisher();
  private readonly reportSockets = new ReportSockets();
  private readonly budgets = new BudgetChecker();
  private readonly hooks = new HookKeeper();
  private readonly pullRequests = new PullRequestPoller();
  private readonly tasks = reloading(TASKS_FOLDER, () => loadTasks(log));
  private readonly wired = reloading(SERVERS_FOLDER, () => wiredSockets(log));
  private readonly settings = reloading(statePath('settings.toml'), settingsOrDefaults);
  private readonly askedForBranch = new Set<string>();
  private readonly sockets = new Set<string>();
  private servers: Servers = new Map();

  constructor() {
    this.ledger.reload();
  }

  get hasWork(): boolean {
    return (
      this.pullRequests.hasWork ||
      this.sessions.some((session) => isAlive(session) && isWatchable(session, this.servers))
    );
  }

  close(): void {
    this.reportSockets.serve([]);
  }

  /** Folds in the inbox. True if more is waiting. */
  async readMail(): Promise<boolean> {
    const more = this.foldInbox();
    await this.publish();
    return more;
  }

  /** Checks every live session against its evidence. */
  async inspect(): Promise<void> {
    this.ledger.reload();
    const at = Date.now();
    const unsettled = this.sessions.filter(isUnsettled);
    for (const socket of [...socketsOf(unsettled), ...this.wired()]) this.sockets.add(socket);
    this.servers = await loadServers(this.sockets);
    const evidence = await gatherEvidence(unsettled, this.servers, at);
    await this.learnBranches(unsettled);

    // Hooks lead: evidence about a session that a hook has since moved on is out of date.
    const looked = new Map(unsettled.map((session) => [session.session_id, session]));
    if (this.foldInbox()) return;
    const unmoved = ({ session }: Delivery) =>
      isSameMoment(looked.get(session), this.ledger.sessions.get(session));
    for (const delivery of evidence.filter(unmoved)) this.apply(delivery);
    this.pinSessions();
    this.locatePanes();
    this.releaseHooks();
    const unseen = this.takeDueNotices();
    this.ledger.save();
    const surroundings = { tasks: this.tasks(), settings: this.settings(), sockets: [...this.sockets] };
    for (const session of unseen) void notify(session, surroundings);
    await this.publish();
    void this.pullRequests.poll(this.tasks(), this.sessions);
    void this.budgets.check(surroundings);
    void this.hooks.keep(this.tasks(), this.sessions);
    for (const [socket, server] of this.servers) if (!server) this.sockets.delete(socket);
  }

  private get sessions(): Session[] {
    return [...this.ledger.sessions.values()];
  }

  private apply(delivery: Delivery): void {
    const before = this.ledger.sessions.get(delivery.session);
    const after = fold(this.ledger.sessions, delivery, this.tasks);
    const isNews = delivery.source === 'hook' || (after !== before && delivery.event.type !== 'noted');
    if (after && isNews) appendHistory(after, delivery);
    if (after) this.budgets.notice(delivery, before, after);
    if (after) this.pullRequests.notice(delivery, after);
  }

  /** Passes each task's pull request on to its sessions. */
  private pinSessions(): void {
    const pullRequests = new Map(this.tasks().map((task) => [task.id, task.pull_request]));
    for (const session of this.sessions) {
      const { pinned_state: pin, pr_url: url } = pinningOf(session, pullRequests.get(session.task_id ?? ''));
      if (pin === session.pinned_state && url === session.pr_url) continue;
      const event = { type: 'pinned', pin, url: url ?? undefined } as const;
      this.apply({ session: session.session_id, event, source: 'ad', at: Date.now() });
    }
  }

  /** Marks each wait as told before it is, so that a watcher which is killed never tells it twice. */
  private takeDueNotices(): Session[] {
    const due = this.sessions.filter((session) => isDue(session, Date.now()));
    for (const session of due)
      this.ledger.sessions.set(session.session_id, { ...session, notified: session.since });
    return due.filter((session) => !paneOf(session, this.servers)?.watched);
  }

  /** No signal tells a waiting hook that its dialog was approved by hand. */
  private releaseHooks(): void {
    const open = new Set(this.sessions.flatMap(({ dialogs }) => dialogs.map(({ request }) => request)));
    const inFlight = (request: string) =>
      ['part', 'event'].some((kind) => existsSync(`${INBOX}/${request}.${kind}`));
    for (const request of waitingRequests())
      if (!open.has(request) && !inFlight(request)) releaseRequest(request);
  }

  private foldInbox(): boolean {
    const waiting = listInbox();
    const letters = waiting.slice(0, LETTERS_PER_ROUND);
    for (const letter of letters) this.deliver(letter);
    // A letter goes only once its effect is on disk, so a kill at any point loses nothing.
    this.ledger.save();
    for (const letter of letters) discardLetter(letter);
    this.reportSockets.serve(this.sessions);
    return waiting.length > letters.length;
  }

  private deliver(letter: Letter): void {
    try {
      const delivery = openLetter(letter);
      const socket = delivery?.origin?.server?.socket;
      if (socket) this.sockets.add(socket);
      if (socket && !this.servers.get(socket)) this.servers.delete(socket);
      if (delivery) this.apply(delivery);
    } catch (error) {
      log(`Dropped an event: ${messageOf(error)}.`);
    }
  }

  /** Notes what only tmux knows of each claim. */
  private locatePanes(): void {
    for (const session of this.sessions.filter(isAlive)) {
      const [server, pane] = [serverOf(session, this.servers), paneOf(session, this.servers)];
      if (!server || !pane || !session.tmux_server || session.target === pane.target) continue;
      const tmux_server = { ...session.tmux_server, start_time: server.startTime };
      this.ledger.sessions.set(session.session_id, { ...session, tmux_server, target: pane.target });
    }
  }

  private async learnBranches(sessions: Session[]): Promise<void> {
    for (const { session_id, branch, directory, source } of sessions) {
      if (branch || !directory || source === 'file' || this.askedForBranch.has(session_id)) continue;
      this.askedForBranch.add(session_id);
      const facts = { branch: await currentBranch(directory).catch(() => undefined) };
      this.apply({ session: session_id, event: { type: 'noted' }, facts, source: 'ad', at: Date.now() });
    }
  }

  private publish(): Promise<void> {
    const { sessions, servers } = this;
    const rows = buildRows(this.tasks(), sessions);
    return this.publisher.publish(this.sockets, { rows, sessions, servers, settings: this.settings() });
  }
}

function isSameMoment(before: Session | undefined, now: Session | undefined): boolean {
  return before?.since === now?.since && before?.pid === now?.pid && before?.launch_id === now?.launch_id;
}

/** A record that another program keeps has no process to watch, but needs drawing while there is a tmux. */
function isWatchable(session: Session, servers: Servers): boolean {
  return session.pid !== null || session.tmux_server !== null || [...servers.values()].some(Boolean);
}

function settingsOrDefaults(): Settings {
  try {
    return loadUserSettings(log);
  } catch (error) {
    log(messageOf(error));
    return {};
  }
}
