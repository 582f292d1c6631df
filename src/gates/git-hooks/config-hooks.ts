import { readConfig } from '../../git/config.ts';
import type { Repository } from '../../git/repository.ts';
import { git } from '../../git/run.ts';
import { shellLine } from '../../text/shell.ts';
import { runnerPath } from './layout.ts';
import { ALL_HOOKS } from './names.ts';

/** From git 2.54 hooks can be declared in its configuration, and run beside any others. True if anything changed. */
export async function declareHooks(repository: Repository, hooks: string[]): Promise<boolean> {
  const config = (...args: string[]) => git(repository.commonDir, ['config', '--local', ...args]);
  const declared = new Map(await readConfig(repository.commonDir, '^hook\\.ad-', '--local'));
  let changed = false;
  for (const hook of ALL_HOOKS) {
    const section = `hook.ad-${hook}`;
    const command = shellLine(['/bin/sh', runnerPath(repository), 'config', hook]);
    if (!hooks.includes(hook)) {
      if (declared.has(`${section}.command`)) await config('--remove-section', section);
    } else if (declared.get(`${section}.command`) !== command || declared.get(`${section}.event`) !== hook) {
      await config(`${section}.command`, command);
      await config('--replace-all', `${section}.event`, hook);
      changed = true;
    }
  }
  return changed;
}
