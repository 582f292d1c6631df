import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { asideFolder, commonHooks } from '../../gates/git-hooks/layout.ts';
import { asBytes, asText, readBytes, rewriteBytes } from '../../host/bytes.ts';
import { ifPresent, namesIn, realPath } from '../../host/files.ts';
import type { RunningProcess } from '../../host/processes.ts';
import { processesIn, until } from '../../host/processes.ts';
import type { Warn } from '../../store/read.ts';
import { abridge, oneLine } from '../../text/plain.ts';
import type { Task } from '../record.ts';

/** Long enough for a server to end after its pane has closed. */
const PATIENCE_MS = 1000;

/**
 * Names what still runs in a removed task's folder, or was started from its panes.
 * None is ended: it may as well be the user's editor, or a daemon that serves other projects too.
 */
export async function noteProcesses(task: Task, folder: string, note: Warn): Promise<boolean> {
  let found: RunningProcess[] = [];
  const look = async () => {
    found = await processesIn(realPath(folder), `AD_WORKTREE=${task.directory}`);
    return found.length === 0;
  };
  if (await until(look, PATIENCE_MS, 25)) return false;
  const named = abridge(
    found.map(({ pid, command }) => `${oneLine(command, 60)} (${pid})`),
    5,
  ).join(', ');
  note(
    `Still running from ${task.name}: ${named}. To end that: kill ${found.map(({ pid }) => pid).join(' ')}`,
  );
  return true;
}

/** A set-up such as `pre-commit install` writes its own paths into the hooks and settings that all checkouts share. */
export function mendSharedHooks({ repository, directory, name }: Task, note: Warn): void {
  const { commonDir, root } = repository;
  const [old, primary] = [asBytes(`${directory}/`), asBytes(`${root}/`)];
  const hooks = [commonHooks(repository), asideFolder(repository)].flatMap((folder) =>
    namesIn(folder).map((hook) => join(folder, hook)),
  );
  for (const file of [...hooks, join(commonDir, 'config')]) {
    const stats = ifPresent(() => lstatSync(file));
    const text = stats?.isSymbolicLink()
      ? `${resolve(dirname(file), readlinkSync(file))}`
      : stats?.isFile() && readBytes(file);
    const paths = (text || '')
      .split(old)
      .slice(1)
      .map((rest) => asText(/^[^\s"']*/.exec(rest)?.[0] ?? ''));
    if (!text || paths.length === 0) continue;
    if (stats?.isFile() && hooks.includes(file) && paths.every((path) => existsSync(join(root, path)))) {
      rewriteBytes(
        file,
        text.replaceAll(old, () => primary),
      );
      note(`${file} ran ${paths[0]} from the worktree of ${name}, and now runs it from ${root}`);
    } else {
      note(
        `${file} names ${paths[0]} in the worktree of ${name}, so git may fail without it. Install that again from ${root}`,
      );
    }
  }
}
