import { asEntries, entries, git, outputOf, tryGit } from './run.ts';

export interface FileChange {
  path: string;
  kind: 'added' | 'deleted' | 'modified';
}

export interface GitStatus {
  head: string;
  /** Nothing when HEAD is detached. */
  branch?: string;
  /** Staged, unstaged and untracked. */
  changes: FileChange[];
  /** The same, each as `git status --short` shows it. */
  lines: string[];
  /** The paths at which the worktree differs from the index. */
  unstaged: string[];
  /** Where the index differs from HEAD, as `git update-index --index-info` takes it. */
  staged: string[];
  /** Folders that git could not look into. */
  unreadable: string[];
}

/** How many fields come before the path, by the entry's first character. */
const FIELDS: Record<string, number> = { '1': 8, u: 10, '?': 1 };

function kindOf(letters: string): FileChange['kind'] {
  if (letters.includes('D')) return 'deleted';
  return /[A?]/.test(letters) ? 'added' : 'modified';
}

function indexEntriesOf([type, letters = '', ...fields]: string[], path: string): string[] {
  if (type === '1') return letters[0] === '.' ? [] : [`${fields[2]} ${fields[5]} 0\t${path}`];
  if (type !== 'u') return [];
  const stages = [1, 2, 3].map((stage) => `${fields[stage]} ${fields[stage + 4]} ${stage}\t${path}`);
  return [`000000 ${fields[5]} 0\t${path}`, ...stages.filter((entry) => !entry.startsWith('000000'))];
}

export async function readStatus(directory: string, { submodules = true } = {}): Promise<GitStatus> {
  const args = [
    ...['status', '--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames'],
    ...['--untracked-files=all', `--ignore-submodules=${submodules ? 'none' : 'all'}`],
  ];
  const result = await tryGit(directory, args, { env: { LANGUAGE: 'en' } });
  const output = outputOf(args, result);
  const unreadable = result.stderr.match(/(?<=could not open directory ').*(?=\/': )/g) ?? [];
  const status: GitStatus = { head: '', changes: [], lines: [], unstaged: [], staged: [], unreadable };
  for (const entry of entries(output)) {
    const fields = entry.split(' ');
    const [type = '', second = '', third = ''] = fields;
    if (type === '#' && second === 'branch.oid') status.head = third;
    if (type === '#' && second === 'branch.head' && third !== '(detached)') status.branch = third;
    if (!FIELDS[type]) continue;
    const path = fields.slice(FIELDS[type]).join(' ');
    const letters = type === '?' ? '??' : second;
    status.changes.push({ path, kind: kindOf(letters) });
    status.lines.push(`${letters.replaceAll('.', ' ')} ${path}`);
    if (letters[1] !== '.') status.unstaged.push(path);
    status.staged.push(...indexEntriesOf(fields, path));
  }
  return status;
}

/** What `tip` has changed since it parted from `other`. A rename is a deletion and an addition. */
export async function changesSinceFork(cwd: string, other: string, tip: string): Promise<FileChange[]> {
  const output = await git(cwd, [
    ...['diff', '-z', '--name-status', '--no-renames', '--ignore-submodules=none'],
    ...[`${other}...${tip}`, '--'],
  ]);
  const fields = entries(output);
  return fields.flatMap((path, index) => (index % 2 ? { path, kind: kindOf(fields[index - 1] ?? '') } : []));
}

/** By the rules alone, whether or not they are tracked. */
export async function ignoredAmong(directory: string, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const input = asEntries(paths.map((path) => `./${path}`));
  const { stdout } = await tryGit(directory, ['check-ignore', '--no-index', '-z', '--stdin'], { input });
  return new Set(entries(stdout).map((path) => path.slice(2)));
}
