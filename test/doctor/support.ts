import { expect } from 'vitest';
import { shellTask, workplace } from '../support/setup.ts';

/** A person with a wired tmux and a task called login. */
export async function inUse(files) {
  const box = await workplace(files);
  await box.ad('tmux');
  await shellTask(box, 'login');
  return box;
}

export async function doctor(box, ...flags) {
  const { stdout, stderr, exitCode } = await box.tryAd('doctor', '--json', ...flags);
  expect(stderr).toBe('');
  const report = JSON.parse(stdout);
  expect(exitCode).toBe(report.ok ? 0 : 1);
  const lines = (status) =>
    report.findings
      .filter((each) => each.status === status)
      .map(({ link, subject, detail }) => [link, subject, detail].filter(Boolean).join(': '));
  return { ...report, fine: lines('fine'), warnings: lines('warning'), broken: lines('broken') };
}

export const matching = (patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

/** Exactly these faults are named. `--fix` then finds them still there to repair, and leaves none. */
export async function expectRepaired(box, ...patterns) {
  const before = await doctor(box);
  expect(before).toMatchObject({ ok: false, broken: matching(patterns), repaired: [] });
  const after = await doctor(box, '--fix');
  expect(after).toMatchObject({ ok: true, broken: [] });
  const links = before.findings.filter(({ status }) => status === 'broken').map(({ link }) => link);
  expect(after.repaired.map(({ link }) => link)).toEqual(expect.arrayContaining(links));
  return after;
}
