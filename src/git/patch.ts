import { parsePatch } from 'diff';
import { git, outputOf, tryGit } from './run.ts';
import { NO_FILE, type TreeChange, type Workbench } from './trees.ts';

export interface DiffLine {
  sign: ' ' | '+' | '-';
  /** Its numbers on each side. On a side that lacks it, that of the next line there. */
  old: number;
  now: number;
  /** With its carriage return, if it has one. */
  text: string;
  lacksNewline?: boolean;
}

const MOST_CHARACTERS = 4 * 1024 * 1024;

/**
 * Every line of both sides of one file's change between two trees. A diff driver may hide or move lines,
 * so it gets only a file that would otherwise show none, such as one that git-crypt keeps.
 */
export async function diffLines(
  bench: Workbench,
  trees: { from: string; to: string },
  change: TreeChange,
  isConverted = false,
): Promise<DiffLine[] | 'binary' | 'too large'> {
  const [{ cwd, scratch }, { from, to }] = [bench, change];
  const options = { env: { ...scratch.env, GIT_DIFF_OPTS: undefined }, limit: MOST_CHARACTERS };
  // Named by their paths, so that the user's attributes apply.
  const [before, after] = [`${trees.from}:${from.path}`, `${trees.to}:${to.path}`];
  const sign = from.mode === NO_FILE ? '+' : to.mode === NO_FILE ? '-' : ' ';
  const isOneSided = sign !== ' ' || from.id === to.id;
  // An attribute that calls a file binary may be the task's own, and would hide its change.
  const flags = [
    '--text',
    '--no-ext-diff',
    isConverted ? '--textconv' : '--no-textconv',
    '--no-color',
    '--diff-algorithm=myers',
    `--unified=${MOST_CHARACTERS}`,
  ];
  const args = isOneSided
    ? ['cat-file', isConverted ? '--textconv' : 'blob', sign === '-' ? before : after]
    : ['diff', ...flags, before, after, '--'];
  const result = await tryGit(cwd, args, options);
  // Whether it ends in a line break matters here.
  const stdout = result.code === 0 ? result.stdout : outputOf(args, result);
  if (stdout.includes('\0') && !isConverted) return diffLines(bench, trees, change, true);
  if (stdout.includes('\0') || (isConverted && !stdout)) return 'binary';
  if (stdout.length >= MOST_CHARACTERS) return 'too large';
  if (!isOneSided)
    return numbered(parsePatch(stdout).flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines)));
  const lines = stdout.split('\n');
  const last = lines.pop();
  return numbered([...lines.map((line) => sign + line), ...(last ? [sign + last, '\\'] : [])]);
}

function numbered(signed: string[]): DiffLine[] {
  const lines: DiffLine[] = [];
  let [old, now] = [1, 1];
  for (const line of signed) {
    const [sign = ' ', previous] = [line[0] as DiffLine['sign'] | '\\' | undefined, lines.at(-1)];
    if (sign === '\\') {
      if (previous) previous.lacksNewline = true;
      continue;
    }
    lines.push({ sign, old, now, text: line.slice(1) });
    if (sign !== '+') old++;
    if (sign !== '-') now++;
  }
  return lines;
}

/** Nothing for a side that lacks the file. */
export function sizesOf(
  { cwd, scratch }: Workbench,
  { from, to }: TreeChange,
): Promise<(number | undefined)[]> {
  return Promise.all(
    [from, to].map(async ({ mode, id }) =>
      mode === NO_FILE ? undefined : Number(await git(cwd, ['cat-file', '-s', id], { env: scratch.env })),
    ),
  );
}
