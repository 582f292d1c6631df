import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/** Every file, link and folder under a folder, with its mode and its bytes. */
export function filesUnder(folder, skipped = /^\.agent-dashboard$/, path = '') {
  const found = {};
  for (const name of readdirSync(join(folder, path))) {
    const entry = join(path, name);
    if (skipped.test(entry)) continue;
    const [file, stats] = [join(folder, entry), lstatSync(join(folder, entry))];
    if (stats.isDirectory()) Object.assign(found, { [entry]: 'folder' }, filesUnder(folder, skipped, entry));
    else if (stats.isSymbolicLink()) found[entry] = `link to ${readlinkSync(file)}`;
    else found[entry] = `${stats.mode.toString(8)} ${readFileSync(file, 'latin1')}`;
  }
  return found;
}

/** All of a tmux server's global options, keys and hooks. */
export function tmuxSettings(box, socket = box.socket) {
  const commands = 'show -s ; show -g ; show -gw ; list-keys ; show-hooks -g ; show-hooks -gw';
  return box.must('tmux', ['-u', '-S', socket, ...commands.split(' ')]);
}
