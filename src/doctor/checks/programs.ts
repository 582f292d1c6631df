import { engines } from '../../../package.json';
import { git } from '../../git/run.ts';
import { gh } from '../../github/run.ts';
import { isOlder, versionIn } from '../../text/versions.ts';
import { tmuxVersion } from '../../tmux/inspect.ts';
import { broken, type Finding, fine, note } from '../finding.ts';

export function checkNode(): Finding {
  // One least version for each line of releases.
  const leasts = engines.node.split('||').map((range) => versionIn(range) ?? '');
  const major = (version: string) => Number.parseInt(version, 10);
  const least = leasts.find((each) => major(each) >= major(process.versions.node)) ?? leasts.at(-1);
  return judge(process.version, least ?? '');
}

export async function checkGit(): Promise<Finding> {
  return judge(await git('/', ['version']), '2.39');
}

export async function checkTmux(): Promise<Finding> {
  return judge(await tmuxVersion(), '3.3');
}

/** Whether it is signed in is not asked, since that takes the network. */
export async function checkGh(): Promise<Finding> {
  const version = await gh('/', ['--version']).then(versionIn, () => undefined);
  return version ? fine(version) : note('not found; only pull requests need it');
}

function judge(printed: string, least: string): Finding {
  const version = versionIn(printed);
  if (!version) return note(`"${printed}" names no version; ad needs ${least} or newer`);
  return isOlder(version, least)
    ? broken(`${version} is too old. Install ${least} or newer.`)
    : fine(version);
}
