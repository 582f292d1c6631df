import { messageOf } from '../errors.ts';
import { currentBranch } from '../git/branches.ts';
import { findPullRequest, viewPullRequest } from '../github/calls.ts';
import type { PullRequest } from '../github/pull-request.ts';
import { RateLimited } from '../github/run.ts';
import { type Delivery, post } from '../sessions/inbox/inbox.ts';
import { isAlive, type Session } from '../sessions/record.ts';
import { lookUpPullRequest, PIN_OF, recordPullRequest } from '../tasks/pull-requests/known.ts';
import type { Task } from '../tasks/record.ts';
import { log } from './log.ts';

const INTERVAL_MS = 60_000;
const LONGEST_INTERVAL_MS = 15 * 60_000;
/** How often a pull request that may not exist is looked for while gh fails. */
const SEARCH_ATTEMPTS = 3;

/** A task, or a session that has none. */
interface Subject {
  key: string;
  isOpen: boolean;
  refresh(): Promise<void>;
}

function pollDelay(failures: number): number {
  return Math.min(INTERVAL_MS * 2 ** failures, LONGEST_INTERVAL_MS);
}

/** Follows open pull requests, one call at a time, and looks for one when an agent may have opened it. */
export class PullRequestPoller {
  private readonly schedule = new Map<string, { due: number; failures: number }>();
  private readonly hinted = new Set<string>();
  private followed: Subject[] = [];
  private busy = false;
  /** A rate limit is the account's, so it holds for every pull request. */
  private limit = { ends: 0, inARow: 0 };

  get hasWork(): boolean {
    return this.busy || this.followed.length > 0;
  }

  /** A hint only decides when GitHub is asked, so a false one costs a call and no more. */
  notice({ event }: Delivery, session: Session): void {
    const usedGh =
      event.type === 'tool_finished' &&
      /\bgh\s/.test(event.call) &&
      /\spr\s+(create|new|view|merge|close|reopen|ready)\b/.test(event.call);
    const skillEnded = event.type === 'turn_ended' && session.pinned_state === 'pr' && !session.pr_url;
    if (!usedGh && !skillEnded) return;
    const key = session.task_id ?? session.session_id;
    this.hinted.add(key);
    this.schedule.delete(key);
  }

  /** Never rejects, so that a round need not wait for it. */
  async poll(tasks: Task[], sessions: Session[]): Promise<void> {
    const taskless = sessions.filter((session) => !session.task_id && isAlive(session));
    this.followed = [...tasks.map(ofTask), ...taskless.map(ofSession)].filter(
      ({ key, isOpen }) => isOpen || this.hinted.has(key),
    );
    const subject = this.followed.find(({ key }) => (this.schedule.get(key)?.due ?? 0) <= performance.now());
    if (this.busy || !subject || performance.now() < this.limit.ends) return;
    this.busy = true;
    const { key } = subject;
    const entry = { due: 0, failures: this.schedule.get(key)?.failures ?? 0 };
    // A hint that comes during the call drops this entry, and so gets a call of its own.
    this.schedule.set(key, entry);
    const wasHinted = this.hinted.delete(key);
    try {
      await subject.refresh();
      entry.failures = 0;
      this.limit.inARow = 0;
    } catch (error) {
      if (error instanceof RateLimited) this.waitOut(error);
      else if (entry.failures++ === 0) log(`Could not ask about a pull request: ${messageOf(error)}`);
      if (wasHinted && entry.failures < SEARCH_ATTEMPTS) this.hinted.add(key);
    }
    entry.due = performance.now() + pollDelay(entry.failures);
    this.busy = false;
  }

  /** GitHub asks for longer and longer waits from a client that it has to refuse again. */
  private waitOut({ message, retryAt }: RateLimited): void {
    const { inARow } = this.limit;
    if (inARow === 0) log(`${message} It ends at ${new Date(retryAt).toISOString()}.`);
    const wait = Math.max(retryAt - Date.now(), pollDelay(inARow));
    this.limit = { ends: performance.now() + wait, inARow: inARow + 1 };
  }
}

function ofTask(task: Task): Subject {
  const refresh = async () => {
    const found = await lookUpPullRequest(task);
    if (found) await recordPullRequest(task, found, { unlessChanged: true });
  };
  // A landing that goes through it asks for itself, unless it waits for something here.
  const isAsking = task.auto?.via === 'pr' && (task.auto.not_before ?? 0) > Date.now() - INTERVAL_MS;
  return { key: task.id, isOpen: task.pull_request?.state === 'open' && !isAsking, refresh };
}

function ofSession({ session_id, directory, branch, pinned_state, pr_url, started_at }: Session): Subject {
  const openUrl = pinned_state === 'pr' ? pr_url : null;
  const lookUp = async (): Promise<PullRequest | undefined> => {
    if (!directory) return undefined;
    if (openUrl) return viewPullRequest(directory, openUrl);
    const current = (await currentBranch(directory)) ?? branch;
    return current ? findPullRequest(directory, current, started_at) : undefined;
  };
  const refresh = async () => {
    const found = await lookUp();
    if (found)
      post({ session: session_id, event: { type: 'pinned', pin: PIN_OF[found.state], url: found.url } });
  };
  return { key: session_id, isOpen: openUrl !== null, refresh };
}
