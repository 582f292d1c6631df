import { buildRows } from '../board/rows.ts';
import { serversFolder, wiredSockets } from '../board/servers.ts';
import { loadUserSettings } from '../config/load.ts';
import { messageOf } from '../errors.ts';
import { gatherEvidence } from '../sessions/evidence/gather.ts';
import { fold, recipientOf } from '../sessions/fold.ts';
import { appendHistory } from '../sessions/history.ts';
import { followClockBack } from '../sessions/inbox/batch.ts';
import { type Delivery, type EventFile, readEventFile } from '../sessions/inbox/inbox.ts';
import { isUnsettled, type Servers, socketsOf } from '../sessions/panes.ts';
import { isAlive, isFinishing, type Session } from '../sessions/record.ts';
import { statePath } from '../store/paths.ts';
import { dropFirstPrompt } from '../tasks/creation/first-prompt.ts';
import { isLanding } from '../tasks/landing/auto.ts';
import { logChange } from '../tasks/log.ts';
import { loadTasks, tasksFolder } from '../tasks/record.ts';
import { BudgetChecker } from './budget/checker.ts';
import { Checkpointer } from './checkpointer.ts';
import { learnBranches, learnPins, learnSeen, locatePanes } from './details.ts';
import { HookKeeper } from './hook-keeper.ts';
import { HostFollower } from './host-follower.ts';
import { log, logFaults } from './log.ts';
import { takeDueNotices } from './notifications/notice.ts';
import { notify } from './notifications/notify.ts';
import { Publisher } from './publisher.ts';
import { PullRequestPoller } from './pull-request-poller.ts';
import { QueueRunner } from './queue-runner.ts';
import { reloading } from './reload.ts';
import { ReportSockets } from './report-sockets.ts';
import { Scheduler } from './scheduler.ts';
import { ServerWatch } from './server-watch.ts';
import { SessionStore } from './session-store.ts';
import { sweepWhenDue } from './sweep-timer.ts';
import { keepWhatIsAsked, releaseHooks } from './waiting-hooks.ts';

/** A backlog is taken in parts, so that the status line and the lock stay fresh meanwhile. */
const EVENTS_PER_ROUND = 500;
const ROUND_MS = 1000;
/** For the first seconds in which a turn's end awaits its evidence. */
const FAST_ROUND_MS = 100;
const FAST_FOR_MS = 3000;
/** Well within the lease. */
const RESTING_ROUND_MS = 3000;

/** The order of the watcher's work: what it does when events come, and what it does every second. */
export class Loop {
  /** False while the records are behind what the status line shows, as on a full disk. */
  isSaved = true;
  private readonly store = new SessionStore();
  private readonly publisher = new Publisher();
  private readonly reportSockets = new ReportSockets();
  private readonly budgets = new BudgetChecker();
  private readonly checkpointer = new Checkpointer();
  private readonly hooks = new HookKeeper();
  private readonly pullRequests = new PullRequestPoller();
  private readonly scheduler = new Scheduler();
  private readonly queue = new QueueRunner();
  private readonly tasks = reloading(tasksFolder(), () => loadTasks(log));
  private readonly wired = reloading(serversFolder(), () => wiredSockets(log));
  private readonly settings = reloading(
    statePath('settings.toml'),
    () => logFaults('read the settings', () => loadUserSettings(log)) ?? {},
  );
  private readonly sockets = new Set<string>();
  private servers: Servers = new Map();
  private hasBacklog = false;
  /** An event has come since the last inspection began, and may tell of a server which that did not know. */
  private hasNews = false;
  private readonly serverWatch: ServerWatch;
  private readonly hosts: HostFollower;

  /** `inspectNow` asks for the next inspection at once, and `wake` for the next round. */
  constructor(inspectNow: () => void, wake: () => void) {
    this.hosts = new HostFollower(this.tasks, wake);
    this.serverWatch = new ServerWatch(inspectNow);
  }

  get hasWork(): boolean {
    const needsWatching = (session: Session) =>
      isAlive(session) && !session.on_host && isWatchable(session, this.servers);
    const isBehind = !this.isSaved || this.hasBacklog || this.hasNews || this.publisher.hasWork;
    const hasJobs = [this.pullRequests, this.scheduler, this.checkpointer, this.queue, this.hosts].some(
      ({ hasWork }) => hasWork,
    );
    return isBehind || hasJobs || this.sessions.some(needsWatching);
  }

  get intervalMs(): number {
    const isAboutToEnd = (session: Session) =>
      isFinishing(session) && Date.now() - Date.parse(session.updated_at) < FAST_FOR_MS;
    if (this.sessions.some(isAboutToEnd)) return FAST_ROUND_MS;
    return this.serverWatch.isAtRest ? RESTING_ROUND_MS : ROUND_MS;
  }

  close(): void {
    this.hosts.close();
    this.serverWatch.close();
    this.reportSockets.serve([]);
  }

  withdraw(): Promise<void> {
    this.hosts.close();
    this.serverWatch.close();
    return this.publisher.withdraw();
  }

  /** Folds in the inbox. True if more is waiting. */
  async readInbox(): Promise<boolean> {
    const hasEvents = this.foldInbox();
    if (hasEvents) this.keepHosts();
    if (this.hosts.mirror(this.store.sessions) || hasEvents) await this.commit();
    return this.hasBacklog;
  }

  /** Checks every live session against its evidence. */
  async inspect(): Promise<void> {
    this.store.reload();
    this.hasNews = false;
    const at = Date.now();
    const unsettled = this.sessions.filter(isUnsettled);
    const showingHosts = this.tasks().flatMap(({ host, tmux_socket }) => (host && tmux_socket) || []);
    for (const socket of [...socketsOf(unsettled), ...this.wired(), ...showingHosts])
      this.sockets.add(socket);
    this.servers = await this.serverWatch.load(this.sockets, unsettled);
    const evidence = await gatherEvidence(unsettled, this.servers, at);
    const branches = await learnBranches(unsettled);

    this.foldInbox();
    for (const delivery of branches) this.apply(delivery);
    if (this.hasBacklog) return this.commit();
    // Hooks lead: evidence about a session that a hook has since moved on is out of date.
    const looked = new Map(unsettled.map((session) => [session.session_id, session]));
    const unmoved = ({ session }: Delivery) =>
      isSameMoment(looked.get(session), this.store.sessions.get(session));
    for (const delivery of evidence.filter(unmoved)) this.apply(delivery);
    for (const delivery of learnPins(this.sessions, this.tasks())) this.apply(delivery);
    this.keepHosts();
    this.hosts.mirror(this.store.sessions, true);
    for (const delivery of learnSeen(this.sessions, this.servers)) this.apply(delivery);
    locatePanes(this.store.sessions, this.servers);
    const unseen = takeDueNotices(this.store.sessions, this.servers);
    await this.commit();
    this.runJobs(unseen);
    for (const [socket, server] of this.servers) if (!server) this.sockets.delete(socket);
  }

  private keepHosts(): void {
    const settings = this.settings();
    logFaults('follow the hosts', () => this.hosts.keep(settings, this.queue.queue(settings).items));
  }

  private get sessions(): Session[] {
    return [...this.store.sessions.values()];
  }

  /** True if there was any event. */
  private foldInbox(): boolean {
    const files = this.store.takeEventFiles(EVENTS_PER_ROUND);
    this.hasBacklog = files.length === EVENTS_PER_ROUND;
    this.hasNews ||= files.length > 0;
    if (files.length > 0) this.serverWatch.isAtRest = false;
    followClockBack(this.store.sessions, files);
    for (const file of files) this.deliver(file);
    return files.length > 0;
  }

  private deliver(file: EventFile): void {
    try {
      const delivery = readEventFile(file);
      const socket = delivery?.origin?.server?.socket;
      if (socket) this.sockets.add(socket);
      if (socket && !this.servers.get(socket)) this.servers.delete(socket);
      if (delivery) this.apply(delivery);
    } catch (error) {
      log(`Dropped an event: ${messageOf(error)}.`);
    }
  }

  private apply(delivery: Delivery): void {
    const before = recipientOf(this.store.sessions, delivery);
    const after = fold(this.store.sessions, delivery, this.tasks);
    if (!after) return;
    logFaults('keep a request', () => keepWhatIsAsked(delivery));
    const isNews = delivery.source === 'hook' || (after !== before && delivery.event.type !== 'noted');
    if (isNews) logFaults('keep the history', () => appendHistory(after, delivery));
    if (after !== before)
      logFaults('keep the log', () => logChange(before, after, this.tasks(), this.sessions));
    if (after.task_id && after.conversed && !before?.conversed)
      logFaults('drop a prompt', () => dropFirstPrompt(after.task_id ?? ''));
    this.budgets.notice(delivery, before, after);
    this.pullRequests.notice(delivery, after);
  }

  /** Saves the sessions and shows them. The status line stays right even where they cannot be saved. */
  private commit(): Promise<void> {
    const { sessions, servers } = this;
    this.isSaved = false;
    logFaults('save the sessions', () => {
      this.store.save();
      this.isSaved = true;
    });
    logFaults('take checkpoints', () => this.checkpointer.keep(this.tasks(), sessions));
    logFaults('serve the sockets', () => this.reportSockets.serve(sessions));
    const settings = this.settings();
    const [queue, tasks] = [this.queue.queue(settings), this.tasks()];
    const rows = buildRows(tasks, sessions, { queue });
    // Here and not with the other jobs, so that a free place is taken at once.
    if (!this.hasBacklog)
      logFaults('run the queue', () =>
        this.queue.look(rows, { tasks, settings, sockets: [...this.sockets] }),
      );
    return this.publisher.publish(this.sockets, { rows, sessions, servers, settings });
  }

  /** None of these is waited for. */
  private runJobs(unseen: Session[]): void {
    const [tasks, sessions] = [this.tasks(), this.sessions];
    const surroundings = { tasks, settings: this.settings(), sockets: [...this.sockets] };
    // That the agent of a task which lands by itself has finished is no reason to call the user.
    const landing = new Set<string | null>(tasks.filter(isLanding).map(({ id }) => id));
    const isNews = ({ task_id, state }: Session) =>
      !landing.has(task_id) || (state !== 'idle_prompt' && state !== 'done');
    for (const session of unseen.filter(isNews)) void notify(session, surroundings);
    void this.scheduler.schedule(sessions, surroundings);
    void this.pullRequests.poll(tasks, sessions);
    void this.budgets.check(surroundings);
    void this.hooks.keep(tasks, sessions);
    logFaults('release waiting hooks', () => releaseHooks(sessions));
    logFaults('start the sweep', sweepWhenDue);
  }
}

function isSameMoment(before: Session | undefined, now: Session | undefined): boolean {
  return before?.since === now?.since && before?.pid === now?.pid && before?.launch_id === now?.launch_id;
}

/** A record that another program keeps has no process to watch, but needs drawing while there is a tmux. */
function isWatchable(session: Session, servers: Servers): boolean {
  return session.pid !== null || session.tmux_server !== null || [...servers.values()].some(Boolean);
}
