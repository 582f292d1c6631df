import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Failure } from '../../errors.ts';
import { git } from '../../git/run.ts';
import { isWithin } from '../../host/files.ts';
import { folderOn } from '../../hosts/host.ts';
import { abridge, oneLine } from '../../text/plain.ts';
import type { Task } from '../record.ts';

/** These say where dependencies are, and package managers write such paths from wherever they are run. */
const MANIFEST =
  /(^|\/)(package(-lock)?\.json|(pnpm-lock|pubspec)\.yaml|(yarn|uv|poetry)\.lock|(Cargo|pyproject)\.toml|go\.(mod|work)|Gemfile|composer\.json|requirements[\w-]*\.txt)$/;
/** Nothing runs these, and they may well quote a path. */
const PROSE = /\.(md|mdx|rst|adoc|log)$|(?<!requirements[\w-]*)\.txt$/;
const DIFF = ['diff-tree', '-r', '-p', '-U0', '--no-prefix', '--no-textconv', '--diff-filter=AM'];

/** The tests would pass on such a path, since they run beside the worktree and while it is still there. */
export async function requireNoLocalPaths(task: Task, from: string, to: string): Promise<void> {
  const { name, directory, repository, host } = task;
  const own = host ? `${folderOn({ name: host })}/repos/` : directory;
  const escaped = own.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  const namesWorktree = new RegExp(host ? escaped : `${escaped}(?![\\w-])`);
  const patch = await git(repository.commonDir, [
    '-c',
    'core.quotePath=false',
    ...DIFF,
    `-G${escaped}|\\.\\./`,
    from,
    to,
  ]);
  const leadsElsewhere = (file: string, path: string) => {
    const [here, there] = [directory, repository.root].map((top) =>
      resolve(dirname(join(top, file)), path),
    ) as [string, string];
    return !isWithin(here, directory) && existsSync(here) && here !== there && !repository.bare;
  };
  let file = '';
  const details = patch.split('\n').flatMap((line) => {
    if (line.startsWith('+++ ')) file = line.slice(4).trimEnd();
    if (!line.startsWith('+') || line.startsWith('+++ ') || PROSE.test(file)) return [];
    const paths = MANIFEST.test(file) ? (line.match(/(\.\.\/)+[^\s"',;)}]*/g) ?? []) : [];
    const isLocal = namesWorktree.test(line) || paths.some((path) => leadsElsewhere(file, path));
    return isLocal ? `${file}: ${oneLine(line.slice(1), 160)}` : [];
  });
  if (details.length === 0) return;
  throw new Failure(`${name} has committed paths that hold only for its own worktree:`, {
    code: 'local_paths',
    fault: 'task',
    details: abridge(details, 10),
    hint: `Write each so that it holds in ${repository.root} and in any clone, and commit that.`,
  });
}
