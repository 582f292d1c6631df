import { askGit, entries, git } from './run.ts';

/** Every value of the settings whose names match, in the order git reads them. Names come in lower case. */
export async function readConfig(
  cwd: string,
  pattern: string,
  ...flags: string[]
): Promise<[string, string][]> {
  const output = await askGit(cwd, ['config', '-z', ...flags, '--get-regexp', pattern]);
  return entries(output ?? '').map((entry) => {
    const [name = '', ...value] = entry.split('\n');
    return [name, value.join('\n')];
  });
}

export async function gitIsAtLeast(major: number, minor: number): Promise<boolean> {
  const [, first, second] = /(\d+)\.(\d+)/.exec(await git('/', ['version'])) ?? [];
  return Number(first) > major || (Number(first) === major && Number(second) >= minor);
}
