import { Failure } from '../errors.ts';
import type { Repository } from '../git/repository.ts';
import { tryGit, WITHOUT_HOOKS } from '../git/run.ts';
import { failureOf, MARK, SSH_FAILED, sshArguments } from '../ssh/connection.ts';
import { digest } from '../store/digest.ts';
import { abridge, oneLine } from '../text/plain.ts';
import { shellLine } from '../text/shell.ts';
import { type Host, routeTo, scriptFor } from './host.ts';

/** What a repository's mirror is called on a host. It needs no quotes. */
export function mirrorName({ name, commonDir }: Repository): string {
  return `${name.replace(/[^\w-]/g, '_').slice(0, 40)}-${digest(commonDir).slice(0, 8)}`.replace(/^-/, '_');
}

/** The user's settings for their own remotes must not add to what goes, or comes. */
const FLAGS = {
  push: ['--force', '--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'],
  fetch: [
    '--force',
    '--no-tags',
    '--no-prune',
    '--no-write-fetch-head',
    '--no-recurse-submodules',
    '--no-auto-gc',
  ],
};

/** Moves commits between a repository and its mirror. No remote is added, and none of the user's hooks runs. */
export async function exchange(
  host: Host,
  cwd: string,
  mirror: string,
  verb: keyof typeof FLAGS,
  refspecs: string[],
): Promise<void> {
  const route = routeTo(host);
  const script = scriptFor(host, 'git', verb === 'push' ? 'receive-pack' : 'upload-pack', mirror);
  const pastBanner = `{ while IFS= read -r line && [ "$line" != ${MARK} ]; do :; done; exec cat; }`;
  // git's own words do not tell whether it was ssh that failed, so that leaves a mark.
  const env = {
    ...route.env,
    ...{ GIT_ALLOW_PROTOCOL: 'ext', SSH_ASKPASS_REQUIRE: 'never' },
    AD_SSH: `{ ${shellLine(['ssh', ...sshArguments(route, script)])}; [ $? != ${SSH_FAILED} ] || echo ${MARK} >&2; } | ${pastBanner}`,
  };
  const settings = [...WITHOUT_HOOKS, '-c', 'fetch.fsckObjects=true'];
  const args = [...settings, verb, '--quiet', ...FLAGS[verb], 'ext::sh -c eval% "$AD_SSH"', ...refspecs];
  const { code, stderr } = await tryGit(cwd, args, { env, detached: true, limit: 10_000 });
  if (code === 0) return;
  if (stderr.includes(MARK)) throw failureOf(route, stderr.slice(0, stderr.indexOf(MARK)));
  throw new Failure(`git could not ${verb === 'push' ? 'push to' : 'fetch from'} ${host.name}.`, {
    code: 'remote_failed',
    fault: 'machine',
    details: abridge(stderr.trim().split('\n'), 8).map((line) => oneLine(line)),
  });
}
