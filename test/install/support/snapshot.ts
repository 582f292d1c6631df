import { createHash } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../support/sandbox.ts';

export const RELEASES = join(ROOT, 'test/fixtures/releases');

/** git's objects go as a fast-import stream. The rest is git's own, or is rewritten on every launch. */
const LEFT_OUT =
  /\.git\/(objects|logs|description|hooks\/.*\.sample|worktrees\/\w+\/logs)|\.agent-dashboard\/(share|locks|watcher\.)|^\.(gitconfig|tmux\.conf)$/;
const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z/g;
/** Above the highest that any system gives out, so that it is never some other program's. */
const NO_PROCESS = 5_000_000;

/** Everything in the sandbox's HOME, with placeholders for what belongs to this machine. */
export async function takeSnapshot(box, release) {
  const portable = (text) =>
    text
      .replaceAll(box.root, '@ROOT@')
      .replaceAll(release, '@ROOT@/uninstalled')
      .replaceAll(process.execPath, '@ROOT@/uninstalled/node')
      .replace(/(pid"?[:=] ?"?|^tmux=[^,\n]*,)\d+/gm, `$1${NO_PROCESS}`);
  const files = {};
  for (const path of readdirSync(box.home, { recursive: true }).sort()) {
    const stats = statSync(join(box.home, path));
    if (!stats.isFile() || LEFT_OUT.test(path)) continue;
    const bytes = readFileSync(join(box.home, path));
    const content = bytes.includes(0)
      ? { base64: bytes.toString('base64') }
      : { text: portable(String(bytes)) };
    files[path] = { mode: (stats.mode & 0o777).toString(8), ...content };
  }
  return { taken: new Date().toISOString(), objects: `${await box.git('fast-export', '--all')}\n`, files };
}

/** Puts a snapshot into a sandbox as if it had just been taken, since removed tasks expire. */
export async function restoreSnapshot(box, { taken, objects, files }) {
  await box.git('init', '-q', box.repo);
  await box.must('git', ['fast-import', '--quiet'], { input: objects });
  const age = Date.now() - Date.parse(taken);
  const local = (text) =>
    text
      .replaceAll('@ROOT@', box.root)
      .replace(TIME, (time) => new Date(Date.parse(time) + age).toISOString());
  for (const [path, { mode, text, base64 }] of Object.entries(files))
    chmodSync(box.write(join(box.home, path), base64 ? Buffer.from(base64, 'base64') : local(text)), mode);
  for (const file of trustFiles(box)) renameSync(file, releasedTrustPath(box, file));
}

export function trustFiles(box) {
  return readdirSync(join(box.state, 'trust')).map((name) => join(box.state, 'trust', name));
}

/** Its name depends on the repository's path. This is how releases made it, and must not follow src/. */
export function releasedTrustPath(box, file) {
  const { repository, purpose, command } = JSON.parse(box.read(file));
  const hash = createHash('sha256').update(JSON.stringify([repository, purpose, command]));
  return join(box.state, 'trust', `${hash.digest('hex').slice(0, 24)}.json`);
}
