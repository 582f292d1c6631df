import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { ProjectCommand } from '../../config/commands.ts';
import { entries, git } from '../../git/run.ts';
import { digest } from '../../store/digest.ts';
import { loadRecord } from '../../store/read.ts';
import { saveRecord } from '../../store/write.ts';

/** What decides an install besides the lock file. As a pathspec, each matches in any folder. */
const MANIFESTS = ['*package.json', '*.npmrc', '*.yarnrc.yml', '*pyproject.toml', '*Cargo.toml', '*go.mod'];

const installSchema = z.object({
  schema_version: z.literal(1),
  inputs: z.string(),
  /** The untracked files and folders that the checkout had afterwards. */
  outputs: z.array(z.string()),
});

/** Calls `install` unless the checkout still holds what the same recipe made from the same files. */
export async function unlessInstalled(
  checkout: string,
  recipe: ProjectCommand | undefined,
  install: () => Promise<void>,
): Promise<void> {
  // In the checkout's own git folder, the record goes when the checkout does.
  const path = join(await git(checkout, ['rev-parse', '--absolute-git-dir']), 'ad-installed.json');
  const inputs =
    recipe?.file &&
    digest(recipe.command, await git(checkout, ['ls-files', '--stage', '--', recipe.file, ...MANIFESTS]));
  const last = loadRecord(path, installSchema, () => {});
  if (last && last.inputs === inputs && last.outputs.every((name) => existsSync(join(checkout, name))))
    return;
  rmSync(path, { force: true });
  await install();
  if (!inputs) return;
  const outputs = entries(await git(checkout, ['ls-files', '-z', '--others', '--directory']));
  const record: z.infer<typeof installSchema> = { schema_version: 1, inputs, outputs };
  saveRecord(path, record);
}
