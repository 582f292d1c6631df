import { lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { adapterNamed } from '../../agents/registry.ts';
import { includedFiles } from '../../checkouts/included.ts';
import type { Project } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import { entries, git, tryGit, WITHOUT_HOOKS } from '../../git/run.ts';
import { scratchCommit, workingTree } from '../../git/snapshot.ts';
import { ifPresent, isThere } from '../../host/files.ts';
import type { Host } from '../../hosts/host.ts';
import { commitId } from '../../hosts/standing.ts';
import type { Session } from '../../sessions/record.ts';
import type { Warn } from '../../store/read.ts';
import { abridge } from '../../text/plain.ts';
import type { Task } from '../record.ts';
import { transitRef } from './supply.ts';

// What a task takes along to another machine, besides its commits.

const LARGEST = 64 * 1024 * 1024;
const word = z.string().check(z.regex(/^\w[\w.:/[\]-]{0,99}$/));

export const luggageSchema = z.object({
  /** Its tree is the files. Its parents are the branch's tip, and a commit of what is staged. */
  commit: commitId,
  ...{ agent: z.optional(word), model: z.optional(word), effort: z.optional(word) },
  conversation: z.optional(z.object({ id: z.uuid(), began: z.iso.datetime(), bytes: z.base64() })),
});
export type Luggage = z.infer<typeof luggageSchema>;

/** Its agent has been stopped. */
export async function pack(task: Task, session: Session | undefined, note: Warn): Promise<Luggage> {
  const { directory, name } = task;
  const [head, index] = await Promise.all([
    git(directory, ['rev-parse', 'HEAD']),
    git(directory, ['write-tree']),
  ]);
  const staged = await scratchCommit(directory, index, [head], 'staged');
  const commit = await scratchCommit(
    directory,
    await workingTree(directory),
    [head, staged],
    `moving: ${name}`,
  );
  await git(directory, [...WITHOUT_HOOKS, 'update-ref', transitRef(task), commit]);

  const adapter = adapterNamed(session?.agent ?? '');
  const path = adapter?.conversationFile && session?.conversation;
  const bytes = path ? ifPresent(() => readFileSync(path)) : undefined;
  if (bytes && bytes.length > LARGEST)
    throw new Failure(`The conversation of ${name} is larger than ${LARGEST / 1024 / 1024} MB.`, {
      hint: `To move it with a new one, first run: ad restart ${name} --fresh`,
    });
  if (!bytes && session?.conversed && !adapter?.plain)
    note(`The conversation of ${name} cannot be moved, so its agent starts afresh.`);
  const { model, effort } = session?.launch ?? {};
  const conversation = session && bytes && { id: session.session_id, bytes: bytes.toString('base64') };
  return {
    ...{ commit, agent: bytes && adapter?.name, model, effort },
    conversation: conversation && { ...conversation, began: beginningOf(session) },
  };
}

/** Codex puts it in the file's name. */
function beginningOf({ conversation, started_at }: Session): string {
  const [, day, ...time] = /(\d{4}-\d\d-\d\d)T(\d\d)-(\d\d)-(\d\d)-[^/]*$/.exec(conversation ?? '') ?? [];
  return day ? `${day}T${time.join(':')}Z` : started_at;
}

/** Into a fresh worktree that is at the luggage's first parent. */
export async function unpackFiles(directory: string, commit: string): Promise<void> {
  const readTree = (...args: string[]) => git(directory, [...WITHOUT_HOOKS, 'read-tree', ...args]);
  await readTree('--reset', '-u', '--no-recurse-submodules', commit);
  await readTree(`${commit}^2`);
  await tryGit(directory, ['update-index', '-q', '--refresh']);
}

/** Puts it where the agent will find it. An earlier copy is replaced only if this one goes on from it. */
export function unpackConversation({ agent, conversation }: Luggage, directory: string): string | undefined {
  const path = conversation && adapterNamed(agent ?? '')?.conversationFile?.({ ...conversation, directory });
  if (!path) return undefined;
  const [bytes, earlier] = [Buffer.from(conversation.bytes, 'base64'), ifPresent(() => readFileSync(path))];
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (earlier && !earlier.equals(bytes.subarray(0, earlier.length)))
    writeFileSync(`${path}.before-${Date.now()}`, earlier, { mode: 0o600 });
  writeFileSync(path, bytes, { mode: 0o600 });
  return conversation.id;
}

export const includedSchema = z.array(z.object({ path: z.string(), mode: z.int(), bytes: z.string() }));
export type Included = z.infer<typeof includedSchema>;

/** Files such as `.env` hold secrets, so they go only where the user has said that they may. */
export async function includedFor(
  host: Host,
  project: Project,
  note: Warn,
  from?: string,
): Promise<Included> {
  const { source, paths } = await includedFiles(project, from);
  if (paths.length === 0) return [];
  const listed = abridge(paths, 5).join(', ');
  if (!host.copy_included) {
    note(
      `Not copied to ${host.name}: ${listed}. To allow that, set copy_included = true under [hosts.${host.name}].`,
    );
    return [];
  }
  const files = paths.map((path) => ({ path, stats: lstatSync(join(source, path)) }));
  if (files.reduce((sum, { stats }) => sum + stats.size, 0) > LARGEST)
    throw new Failure(`The included files are larger than ${LARGEST / 1024 / 1024} MB: ${listed}`);
  note(`Copying to ${host.name}: ${listed}`);
  return files.map(({ path, stats }) => ({
    path,
    mode: stats.mode & 0o700,
    bytes: readFileSync(join(source, path), 'base64'),
  }));
}

/** One that the task no longer ignores would go along with its other files: those in `packed`, or else in its worktree. */
export async function requireNoneExposed(
  host: Host,
  project: Project,
  { name, directory, repository }: Task,
  packed?: string,
): Promise<void> {
  if (host.copy_included) return;
  const { paths } = await includedFiles(project);
  const seen = entries(
    packed
      ? await git(repository.commonDir, ['ls-tree', '-r', '-z', '--name-only', packed])
      : await git(directory, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']),
  );
  const details = paths.filter((path) => seen.includes(path));
  if (details.length > 0)
    throw new Failure(`${name} does not ignore these files of yours, so they would go to ${host.name}:`, {
      code: 'private_files',
      details: abridge(details),
      hint: `Ignore them again, or set copy_included = true under [hosts.${host.name}].`,
    });
}

/** Only those that the worktree ignores, so that none is committed. */
export async function unpackIncluded(directory: string, files: Included, warn: Warn): Promise<void> {
  for (const { path, mode, bytes } of files) {
    const file = join(directory, path);
    if (isThere(file)) continue;
    if ((await tryGit(directory, ['check-ignore', '-q', '--', path])).code !== 0) {
      warn(`${path} is left out, since the task's commit does not ignore it.`);
      continue;
    }
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, Buffer.from(bytes, 'base64'), { mode: mode | 0o600 });
  }
}
