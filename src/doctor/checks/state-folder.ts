import { accessSync, chmodSync, constants, existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasCode, messageOf } from '../../errors.ts';
import { statePath } from '../../store/paths.ts';
import { shellWord } from '../../text/shell.ts';
import { broken, type Finding, fine, note, type Repair, warning } from '../finding.ts';
import { isInUse } from '../known.ts';
import { settingAside } from '../set-aside.ts';

const WRITTEN_OFTEN = ['inbox', 'agents', 'history', 'tasks', 'locks'];
const OTHERS = 0o077;

export function checkStateFolder(): Finding | Finding[] {
  const root = statePath();
  if (!existsSync(root)) return checkRoomFor(root);
  const ofRoot = writeFault(root);
  const faults = ofRoot
    ? [ofRoot]
    : WRITTEN_OFTEN.map((name) => statePath(name))
        .filter(existsSync)
        .flatMap((folder) => writeFault(folder) ?? []);
  if (faults.length > 0) return faults;
  if ((statSync(root).mode & OTHERS) === 0) return fine(`${root} is writable, and yours alone`);
  // A folder that was made by hand for settings.toml has nothing to give away yet.
  return (isInUse() ? broken : warning)(`${root} is open to other users`, { repair: closing(root) });
}

function checkRoomFor(root: string): Finding {
  let parent = dirname(root);
  while (!existsSync(parent)) parent = dirname(parent);
  try {
    accessSync(`${parent}/`, constants.W_OK);
    return note(`ad has not been used yet, and will make ${root}`, { mend: 'ad demo' });
  } catch (error) {
    return broken(
      `${root} cannot be made: ${messageOf(error)}. Set AGENT_DASHBOARD_DIR to a folder of yours.`,
    );
  }
}

function writeFault(folder: string): Finding | undefined {
  const file = join(folder, `.doctor-${process.pid}.part`);
  try {
    writeFileSync(file, 'Is there room?\n');
    return undefined;
  } catch (error) {
    if (hasCode(error, 'ENOTDIR'))
      return broken(
        `${folder} is not a folder`,
        folder === statePath() ? {} : { repair: settingAside(folder) },
      );
    const detail = `${folder} cannot be written: ${messageOf(error)}`;
    if (!hasCode(error, 'EACCES')) return broken(detail);
    const isOwn = statSync(folder).uid === process.getuid?.();
    return broken(
      detail,
      isOwn ? { repair: closing(folder) } : { mend: `sudo chown -R "$USER" ${shellWord(folder)}` },
    );
  } finally {
    if (existsSync(file)) rmSync(file);
  }
}

function closing(folder: string): Repair {
  return { did: `gave ${folder} to you alone (mode 700)`, run: () => chmodSync(folder, 0o700) };
}
