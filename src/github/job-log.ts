import { failureExcerpt } from '../text/excerpt.ts';
import { type Address, request } from './api.ts';
import { ghFailure } from './run.ts';

const TIME_STAMP = /^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm;
const STEP_START = /^(?=##\[group\]Run |Post job cleanup\.)/m;
/** A step opens with its script and its environment. */
const STEP_SETTINGS = /^(##\[group\]Run .*\n)[\s\S]*?^##\[endgroup\]\n/m;

/** An Actions job's log without its time stamps; nothing if it has expired, or the token may not read it. */
export async function loadJobLog(
  cwd: string,
  { host, owner, name }: Address,
  job: number,
): Promise<string | undefined> {
  // Unlike `gh run view --log`, this works while the run's other jobs go on.
  const path = `repos/${owner}/${name}/actions/jobs/${job}/logs`;
  let reply = await request(cwd, host, [path, '--allow-escape-sequences']);
  // A newer gh prints no coloured log without that flag, and an older one does not know it.
  if (reply.complaint.startsWith('unknown flag')) reply = await request(cwd, host, [path]);
  if (reply.ok) return reply.body.replace(TIME_STAMP, '').replaceAll('\r\n', '\n');
  if ([403, 404, 410].includes(reply.status)) return undefined;
  throw ghFailure('api', reply.complaint);
}

/** Only the steps that report an error count, since a log ends with the runner's tidying up. */
export function jobExcerpt(log: string): string[] {
  const steps = log.split(STEP_START);
  const failed = steps.filter((step) => /^##\[error\]/m.test(step));
  const output = (failed.length > 0 ? failed : steps)
    .map((step) => step.replace(STEP_SETTINGS, '$1'))
    .join('');
  return failureExcerpt(output.replace(/^##\[endgroup\]\n|^##\[(?:group|error|warning)\]/gm, ''));
}
