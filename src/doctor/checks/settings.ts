import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { loadUserSettings, PROJECT_FILE, readProjectFile } from '../../config/load.ts';
import { parseSettings } from '../../config/parse.ts';
import { statePath } from '../../store/paths.ts';
import type { Warn } from '../../store/read.ts';
import { about, type Finding, fine, warning } from '../finding.ts';
import { knownRepositories } from '../known.ts';

export async function checkSettings(): Promise<Finding[]> {
  const own = statePath('settings.toml');
  const findings = existsSync(own) ? [await about('yours', () => tryReading(own, loadUserSettings))] : [];
  for (const repository of await knownRepositories()) {
    const file = join(repository.root, PROJECT_FILE);
    const text = await readProjectFile(repository, PROJECT_FILE);
    if (text !== undefined)
      findings.push(
        await about(repository.name, () => tryReading(file, (warn) => parseSettings(text, file, warn))),
      );
  }
  return findings.length > 0 ? findings : [fine('there are none, so the defaults apply')];
}

function tryReading(file: string, read: (warn: Warn) => unknown): Finding {
  const warnings: string[] = [];
  read((message) => warnings.push(message));
  return warnings.length > 0 ? warning(warnings.join(' ')) : fine(`${file} is valid`);
}
