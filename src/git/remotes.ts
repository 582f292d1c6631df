import { simpleGit } from 'simple-git';
import { Failure, messageOf } from '../errors.ts';
import { caller, stopIfCancelled } from '../host/caller.ts';
import { letGo } from '../host/run.ts';
import { headsRef } from './branches.ts';
import { askGit, git, IN_GIT_FOLDER, isGitFolder, withoutRepositoryVariables } from './run.ts';

/** A branch of another repository. `remote` is a remote's name or a URL. */
export interface RemoteBranch {
  remote: string;
  branch: string;
}

/** Each remote's URL, by name. */
export async function remoteUrls(cwd: string): Promise<Map<string, string>> {
  const listed = (await askGit(cwd, ['config', '--get-regexp', '^remote\\..*\\.url$'])) ?? '';
  return new Map(
    [...listed.matchAll(/^remote\.(\S+)\.url (.*)$/gm)].map(([, name = '', url = '']) => [name, url]),
  );
}

/** The remote that git would push a branch to. */
export async function requirePushRemote(cwd: string, branch: string): Promise<string> {
  const keys = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const configured = await Promise.all(keys.map((key) => askGit(cwd, ['config', key])));
  const names = [...(await remoteUrls(cwd)).keys()];
  const remote = [...configured, 'origin', ...names].find((name) => name && names.includes(name));
  if (remote) return remote;
  throw new Failure('The repository has no remote.', { hint: 'Add one: git remote add origin <url>' });
}

const LONGEST_SECONDS = 1800;

/** Runs a git command that reaches a remote. A prompt for a password would hide behind the list of steps. */
export async function gitOnRemote(
  cwd: string,
  verb: string,
  remote: string,
  flags: string[],
  refs: string[],
  timeoutSeconds = LONGEST_SECONDS,
): Promise<string> {
  const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
  const signal = AbortSignal.any([caller().signal, timeout]);
  let output = '';
  const given = { ...withoutRepositoryVariables(caller().env), GIT_TERMINAL_PROMPT: '0' };
  try {
    return await simpleGit({
      baseDir: cwd,
      abort: signal,
      completion: { onClose: true, onExit: 1000 },
      config: isGitFolder(cwd) ? [IN_GIT_FOLDER] : [],
      // They are the user's own, and say how git reaches the remote.
      allowEnvironment: Object.keys(given),
      allowConfig: [...keysOfSettings(given), 'safe.bareRepository'],
      // Its ban on short forms of options would reach into the user's hooks.
      unsafe: { allowAbbreviatedOptions: true },
      // By itself it takes a failure that prints nothing for a success.
      errors: (error, { exitCode, stdOut, stdErr }) =>
        exitCode === 0
          ? undefined
          : (error instanceof Error && error) || Buffer.concat([...stdOut, ...stdErr]),
    })
      .env(given)
      // A hook may leave a process behind that holds them.
      .outputHandler((_command, stdout, stderr) => {
        for (const pipe of [stdout, stderr])
          letGo(pipe.on('data', (text) => (output = (output + text).slice(-2000))));
      })
      .raw([verb, ...flags, '--', remote, ...refs]);
  } catch (error) {
    stopIfCancelled();
    if (timeout.aborted)
      throw new Failure(`git ${verb} with ${remote} did not end within ${timeoutSeconds} seconds.`, {
        code: 'remote_failed',
        fault: 'machine',
        details: [...new Set(output.trim().split('\n'))].slice(-8),
        hint: 'A hook may be waiting for an answer, which nobody can give it here. For a push, the limit is test.timeout.',
      });
    const said = messageOf(error);
    throw new Failure(verb === 'push' ? `The push to ${remote} failed.` : `git cannot read from ${remote}.`, {
      code: 'remote_failed',
      fault: 'machine',
      details: said.trim().split('\n'),
      hint: /Authentication failed|could not read Username|Permission denied|error: 40[13]/.test(said)
        ? 'Let git sign in: gh auth login && gh auth setup-git'
        : `Mend that, then try again. To check that the remote answers, run: git ls-remote ${remote}`,
    });
  }
}

function keysOfSettings(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, key = '']) => (name.startsWith('GIT_CONFIG_KEY_') ? key : []));
}

/** Where a ref is on the remote now; nothing if it is not there. */
export async function remoteTip(cwd: string, remote: string, ref: string): Promise<string | undefined> {
  const lines = (await gitOnRemote(cwd, 'ls-remote', remote, [], [ref])).split('\n');
  return lines.map((line) => line.split('\t')).find(([, name]) => name === ref)?.[0];
}

/** Fetches a ref and returns its commit; nothing if the remote lacks it. */
export async function fetchTip(cwd: string, remote: string, ref: string): Promise<string | undefined> {
  // FETCH_HEAD would say the same, but any other fetch overwrites it.
  const tip = await remoteTip(cwd, remote, ref);
  if (tip) await gitOnRemote(cwd, 'fetch', remote, ['--quiet', '--no-tags'], [ref]);
  return tip;
}

export async function setUpstream(cwd: string, branch: string, upstream: RemoteBranch): Promise<void> {
  await git(cwd, ['config', `branch.${branch}.remote`, upstream.remote]);
  await git(cwd, ['config', `branch.${branch}.merge`, headsRef(upstream.branch)]);
}
