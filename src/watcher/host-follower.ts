import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../config/schema.ts';
import { messageOf } from '../errors.ts';
import { ANY, hostsIn, loadReach } from '../hosts/host.ts';
import type { News } from '../hosts/messages.ts';
import { idHere, sessionHere, shifted } from '../hosts/mirror.ts';
import { saveAccount } from '../sessions/cost/accounts.ts';
import type { Sessions } from '../sessions/fold.ts';
import { heldLocks } from '../store/lock.ts';
import { appendToLog } from '../store/log.ts';
import type { Queued } from '../tasks/queue/record.ts';
import type { Task } from '../tasks/record.ts';
import { updateTask } from '../tasks/update.ts';
import { HostLink } from './host-link.ts';
import { Jobs } from './jobs.ts';
import { log, logFaults } from './log.ts';

/** The latest that a host has said. */
interface Followed extends Pick<News, 'sessions' | 'tasks' | 'ids'> {
  link: HostLink;
  /** How far this machine's clock is ahead of the host's. */
  aheadMs: number;
  heardAt?: string;
}

/** Keeps a connection to each host that has work, and the records here in step with what it says. */
export class HostFollower {
  private readonly followed = new Map<string, Followed>();
  private readonly jobs = new Jobs();
  private readonly updating = new Set<string>();
  private hasNews = false;

  constructor(
    private readonly tasks: () => Task[],
    private readonly wake: () => void,
  ) {}

  get hasWork(): boolean {
    return this.updating.size > 0 || [...this.followed.keys()].some((name) => !loadReach(name)?.refused);
  }

  /** Never waits for a host. */
  keep(settings: Settings, queued: Queued[]): void {
    const wanted = new Set([...this.tasks(), ...queued.map(({ task }) => task)].map(({ host }) => host));
    const hosts = hostsIn(settings).filter(({ name }) => wanted.has(name) || wanted.has(ANY));
    for (const [name, { link }] of this.followed) {
      if (hosts.some((host) => isDeepStrictEqual(host, link.host))) continue;
      link.close();
      this.followed.delete(name);
    }
    for (const host of hosts) {
      const followed: Followed = this.followed.get(host.name) ?? {
        link: new HostLink(host, (news) => this.hear(followed, news)),
        aheadMs: 0,
      };
      this.followed.set(host.name, followed);
      followed.link.keep();
    }
  }

  close(): void {
    for (const { link } of this.followed.values()) link.close();
    this.followed.clear();
  }

  /** True if a host has said anything since the last call. With `always`, it looks even if none has. */
  mirror(sessions: Sessions, always = false): boolean {
    const { hasNews } = this;
    if (!hasNews && !always) return false;
    this.hasNews = false;
    const tasks = new Map(this.tasks().flatMap((task) => (task.host ? [[task.id, task]] : [])));
    const current = new Set<string>();
    for (const [name, { sessions: theirs = [], aheadMs }] of this.followed) {
      for (const given of theirs.filter(({ task_id }) => tasks.get(task_id)?.host === name)) {
        const id = idHere(given.session_id, name);
        sessions.set(id, sessionHere(name, given, aheadMs, sessions.get(id)));
        current.add(id);
      }
    }
    for (const [id, { on_host, task_id }] of sessions) {
      if (!on_host || current.has(id)) continue;
      const isOfItsHost = tasks.get(task_id ?? '')?.host === on_host.host;
      if (!isOfItsHost || this.followed.get(on_host.host)?.sessions) sessions.delete(id);
    }
    for (const task of tasks.values()) this.update(task);
    this.jobs.keepOnly(new Set(tasks.keys()));
    return hasNews;
  }

  private hear(followed: Followed, news: News | undefined): void {
    const { name } = followed.link.host;
    if (news) {
      const { sessions = followed.sessions, tasks = followed.tasks, events = [], accounts = [] } = news;
      Object.assign(followed, {
        sessions,
        tasks,
        ids: news.ids ?? followed.ids,
        aheadMs: Date.now() - news.now,
        heardAt: new Date().toISOString(),
      });
      const taskOf = (id: string | null) => this.tasks().find((task) => task.id === id && task.host === name);
      logFaults("keep a host's news", () => {
        for (const { seq, time, ...event } of events) {
          const task = taskOf(event.task_id);
          const session = 'session_id' in event && { session_id: idHere(event.session_id, name) };
          const about = task && { task: task.name, repo: task.repository.name, host: name, host_seq: seq };
          if (about) appendToLog({ time: shifted(time, followed.aheadMs), ...event, ...about, ...session });
        }
        for (const account of accounts) {
          const task = taskOf(account.task_id);
          const session_id = idHere(account.session_id, name);
          if (task)
            saveAccount({ ...account, session_id, name: task.name, repository: task.repository.name }, log);
        }
      });
      if (!news.sessions && !news.tasks && !news.ids) return;
    }
    this.hasNews = true;
    this.wake();
  }

  /** Puts how it stands into the task's record, and has its branch fetched. */
  private update(task: Task): void {
    const name = task.host ?? '';
    const followed = this.followed.get(name);
    const isOnline = followed ? followed.link.isOnline : false;
    if (isOnline === undefined || this.updating.has(task.id)) return;
    const { id: _, ...standing } = followed?.tasks?.find(({ id }) => id === task.id) ?? { id: '' };
    const isKnown = isOnline && 'tip' in standing;
    // A command may be making it there, or moving it.
    const isInUse = () => heldLocks(`task-${task.id}`).length > 0;
    const lastSeen = () => followed?.heardAt ?? loadReach(name)?.last_seen ?? new Date().toISOString();
    const { offline_since, is_missing: __, ...before } = task.on_host ?? {};
    const on_host = {
      ...before,
      ...(isOnline ? standing : { offline_since: offline_since ?? lastSeen() }),
      ...(isOnline && followed?.ids?.includes(task.id) === false && !isInUse() && { is_missing: true }),
    };
    if (isKnown && standing.tip && standing.tip !== task.fetched)
      this.jobs.start({ kind: 'fetch', subject: task.id, occasion: `${standing.tip} ${task.fetched}` });
    if (isDeepStrictEqual(on_host, task.on_host ?? {})) return;
    this.updating.add(task.id);
    void updateTask(task, ({ host }) =>
      host === name ? { on_host, parked: on_host.parked || undefined } : {},
    )
      .catch((error) => log(`Could not note how ${task.name} stands: ${messageOf(error)}`))
      .finally(() => this.updating.delete(task.id));
  }
}
