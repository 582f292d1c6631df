import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { type Checkout, repositoryPath } from '../../git/repository.ts';
import { readText } from '../../host/files.ts';
import { codexHome } from './home.ts';

const WRITTEN_BY_COMMIT = ['objects', 'refs', 'logs', 'reftable', 'lfs'];

const configSchema = z.lazy(() =>
  z.object({ sandbox_workspace_write: z.object({ writable_roots: z.array(z.string()) }) }),
);

/** Opens what a commit and a test pass write to. The shared hooks and config stay closed. */
export async function sandboxFlags({ repository, gitDir }: Checkout, args: string[]): Promise<string[]> {
  const passes = repositoryPath(repository, 'passes');
  // Neither could be made from inside the sandbox.
  for (const folder of [passes, join(repository.commonDir, 'logs')]) mkdirSync(folder, { recursive: true });
  const shared = WRITTEN_BY_COMMIT.map((name) => join(repository.commonDir, name)).filter(existsSync);
  const roots = [...(await usersOwnRoots(args)), ...shared, gitDir, passes];
  // With `--add-dir`, Codex refuses to start in a folder that is read-only or not yet trusted.
  return ['-c', `sandbox_workspace_write.writable_roots=${JSON.stringify(roots)}`];
}

/** Our setting replaces the user's, so it repeats theirs. */
async function usersOwnRoots(args: string[]): Promise<string[]> {
  const home = codexHome();
  const profile = args.find((_, index) => ['-p', '--profile'].includes(args[index - 1] ?? ''));
  const roots =
    (profile ? await rootsIn(join(home, `${profile}.config.toml`)) : undefined) ??
    (await rootsIn(join(home, 'config.toml')));
  return (roots ?? []).map((root) => (root.startsWith('~') ? root : resolve(home, root)));
}

async function rootsIn(file: string): Promise<string[] | undefined> {
  const { parse } = await import('smol-toml');
  try {
    return configSchema.safeParse(parse(readText(file) ?? '')).data?.sandbox_workspace_write.writable_roots;
  } catch {
    // Codex reports a broken configuration itself.
    return undefined;
  }
}
