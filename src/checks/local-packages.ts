import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import { Failure } from '../errors.ts';
import { isWithin, readText } from '../host/files.ts';
import { parseJson } from '../text/json.ts';
import { abridge } from '../text/plain.ts';

const LOCK_FILE = /(^|\/)(package-lock|npm-shrinkwrap)\.json$/;
const lockSchema = z.object({
  packages: z.record(
    z.string(),
    z.object({ resolved: z.optional(z.string()), integrity: z.optional(z.string()) }),
  ),
});

/** npm takes even a tarball of the project's own from its cache, by the lock file's hash, and never looks at the file. */
export function requireLocalPackages(checkout: string, paths: string[]): void {
  const faults = paths
    .filter((path) => LOCK_FILE.test(path))
    .flatMap((path) => faultsIn(checkout, join(checkout, path)));
  if (faults.length === 0) return;
  throw new Failure(
    'npm has taken these packages from its cache, and could not install them in a new clone:',
    {
      code: 'test',
      fault: 'task',
      details: abridge(faults),
      hint: 'Run "npm install <file>" for each, and commit both the file and the lock file.',
    },
  );
}

function faultsIn(checkout: string, lockFile: string): string[] {
  const folder = dirname(lockFile);
  const text = existsSync(join(folder, 'node_modules')) ? readText(lockFile) : undefined;
  const packages = text?.includes('"file:')
    ? lockSchema.safeParse(parseJson(text)).data?.packages
    : undefined;
  return Object.values(packages ?? {}).flatMap(({ resolved, integrity }) => {
    const file = resolved?.startsWith('file:') && resolve(folder, resolved.slice('file:'.length));
    const [, algorithm, hash] = /^(sha\d+)-(\S+)/.exec(integrity ?? '') ?? [];
    if (!file || !algorithm || !isWithin(file, checkout)) return [];
    if (!existsSync(file)) return `${relative(checkout, file)} is in no commit`;
    const isSame = createHash(algorithm).update(readFileSync(file)).digest('base64') === hash;
    return isSame ? [] : `${relative(checkout, file)} is not the one that the lock file names`;
  });
}
