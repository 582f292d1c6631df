import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { confirm, offerTrust } from '../../app/context.ts';
import { findProject } from '../../app/refs.ts';
import { allCommands } from '../../config/commands.ts';
import { PROJECT_FILE } from '../../config/load.ts';
import { starterFile } from '../../config/starter.ts';
import { ensureGitHooks } from '../../gates/git-hooks/install.ts';
import { gateEveryone } from '../../gates/scope.ts';
import { settleDefaultBranch } from '../../git/branches.ts';
import { restoreHooks } from '../../tasks/hooks.ts';
import { commandContext } from '../context.ts';
import { define } from '../define.ts';
import { note, print } from '../output.ts';

export const command = define('init', 'Turn the gates on for everyone in this repository', 'ad init').action(
  async (options: { yes?: boolean }) => {
    const { project } = await findProject(commandContext());
    const { repository } = project;
    await settleDefaultBranch(repository);
    await restoreHooks(project, note);
    await ensureGitHooks(project);
    gateEveryone(repository);
    print(`The gates are on for every commit in ${repository.name}.`);

    const commands = await allCommands(project);
    const file = join(repository.root, PROJECT_FILE);
    if (
      !repository.bare &&
      !existsSync(file) &&
      (await confirm(commandContext(options), `Write a ${PROJECT_FILE} to start from?`))
    ) {
      writeFileSync(file, starterFile(commands), { flag: 'wx' });
      note(`Wrote ${file}`);
    }
    await offerTrust(commandContext(options), repository, commands);
  },
);
