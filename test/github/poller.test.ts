import { afterEach, expect, test, vi } from 'vitest';
import { RateLimited } from '../../src/github/run.ts';
import { lookUpPullRequest } from '../../src/tasks/pull-requests/known.ts';
import { PullRequestPoller } from '../../src/watcher/pull-request-poller.ts';
import { task } from '../support/board.ts';

vi.mock('../../src/tasks/pull-requests/known.ts');
vi.mock('../../src/watcher/log.ts');
afterEach(() => vi.useRealTimers());

/** The minutes of an hour at which GitHub is asked. */
async function minutesAsked(state, answer, names = ['login']) {
  vi.useFakeTimers({ toFake: ['performance', 'Date'] });
  const poller = new PullRequestPoller();
  const minutes = [];
  vi.mocked(lookUpPullRequest).mockImplementation(() => {
    minutes.push(performance.now() / 60_000);
    return answer();
  });
  const tasks = names.map((name) => ({ ...task(name), pull_request: { state } }));
  for (let second = 0; second < 3600; second++) {
    await poller.poll(tasks, []);
    vi.advanceTimersByTime(1000);
  }
  return { minutes, staysAlive: poller.hasWork };
}

test('an open pull request is asked about once a minute, and keeps the watcher alive', async () => {
  expect(await minutesAsked('open', async () => undefined)).toEqual({
    minutes: [...Array(60).keys()],
    staysAlive: true,
  });
});

test('errors double the wait, up to a quarter of an hour', async () => {
  const { minutes } = await minutesAsked('open', () => Promise.reject(new Error('no network')));
  expect(minutes).toEqual([0, 2, 6, 14, 29, 44, 59]);
});

test('a rate limit holds back every pull request until it ends, and longer if it comes again', async () => {
  const waits = [40 * 60_000];
  const limited = () => Promise.reject(new RateLimited(waits.shift()));
  const { minutes } = await minutesAsked('open', limited, ['login', 'search']);
  expect(minutes).toEqual([0, 40, 42, 46, 54]);
});

test('a merged one is left alone', async () => {
  expect(await minutesAsked('merged', async () => undefined)).toEqual({ minutes: [], staysAlive: false });
});
