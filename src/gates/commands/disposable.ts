import { tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { askGit } from '../../git/run.ts';
import { listWorktrees } from '../../git/worktrees.ts';
import { homeFolder } from '../../host/caller.ts';
import { isWithin, realPath } from '../../host/files.ts';
import { pathFrom, replaceUnknown, UNKNOWN } from '../shell/call.ts';
import type { JudgedCall } from './facts.ts';

/** Names that only tools use, wherever they are. */
const GENERATED =
  /^(node_modules|__pycache__|\.(next|nuxt|turbo|vite|svelte-kit|parcel-cache|nyc_output|tox|nox|eslintcache|DS_Store|\w+_cache)|.*\.(egg-info|tsbuildinfo|py[co]))$/;
/** Names that mean build output inside a project, unless git tracks something there. */
const USUAL_OUTPUT =
  /^(dist|build|_build|out|obj|target|coverage|htmlcov|te?mp|venv|test-results|playwright-report|storybook-static|cmake-build-.*|\.(cache|coverage|venv|gradle|te?mp|output|build|angular|astro|docusaurus)|.*\.(log|o|tmp|class|orig|rej|bak|sw[op])|.*~)$/;

const WILD = /[*?[]/;

/** Whether deleting a path loses only build output or temporary files. */
export async function isDisposable(operand: string, step: JudgedCall): Promise<boolean> {
  // An unknown part is taken to match anything, as a glob does.
  const path = operand.startsWith(UNKNOWN)
    ? undefined
    : pathFrom(step.call.directory, replaceUnknown(operand, '*'));
  if (!path) return isOutputName(basename(operand));
  // rm follows a link in the last place only when a slash comes after it.
  const target = operand.endsWith('/') ? realPath(path) : join(realPath(dirname(path)), basename(path));
  return (await isBuildOutput(target, step)) || (await isTemporary(target, step));
}

function isOutputName(name: string): boolean {
  return GENERATED.test(name) || USUAL_OUTPUT.test(name);
}

async function isBuildOutput(target: string, { repositories, call }: JudgedCall): Promise<boolean> {
  const top = (await repositories.placeOf(target))?.checkout.directory;
  if (!top) {
    const project = call.directory !== homeFolder() && call.directory !== '/' ? call.directory : undefined;
    const inside = project && isWithin(target, project) ? relative(project, target).split('/') : [];
    return inside.some(isOutputName) || target.split('/').some((name) => GENERATED.test(name));
  }
  const path = relative(top, target);
  if (!path.split('/').some(isOutputName)) return false;
  return (await askGit(top, ['ls-files', '--', `:(glob)${path}`, `:(glob)${path}/**`])) === '';
}

async function isTemporary(target: string, { home, place }: JudgedCall): Promise<boolean> {
  const repositories = [home, place].flatMap((each) => each?.checkout.repository ?? []);
  const worktrees = (await Promise.all(repositories.map(listWorktrees)))
    .flat()
    .map(({ directory }) => directory);
  const precious = [realPath(homeFolder()), ...worktrees];
  if (worktrees.some((worktree) => isWithin(target, worktree))) return false;

  return [tmpdir(), '/tmp', '/var/tmp'].map(realPath).some((root) => {
    const [entry = ''] = relative(root, target).split('/');
    const stem = entry.split(WILD)[0];
    if (!isWithin(target, root) || !stem) return false;
    // A project may itself live in a temporary folder, and then what lies around it is not scratch.
    const holds = (path: string) =>
      stem === entry ? isWithin(path, join(root, entry)) : path.startsWith(join(root, stem));
    return !precious.some(holds);
  });
}
