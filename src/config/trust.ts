import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import type { Repository } from '../git/repository.ts';
import { digest } from '../store/digest.ts';
import { statePath } from '../store/paths.ts';
import { loadRecords } from '../store/read.ts';
import { saveRecord } from '../store/write.ts';
import type { ProjectCommand } from './commands.ts';
import { projectCommandSchema } from './commands.ts';

function trustPath(repository: Repository, { purpose, command }: ProjectCommand): string {
  return statePath('trust', `${digest(repository.commonDir, purpose, command)}.json`);
}

/** Those of the commands that come from the repository and that the user has not accepted. */
export function untrusted(repository: Repository, commands: ProjectCommand[]): ProjectCommand[] {
  return commands.filter((command) => command.file && !existsSync(trustPath(repository, command)));
}

export function grantTrust(repository: Repository, commands: ProjectCommand[]): void {
  for (const command of commands) {
    const record = { schema_version: 1, repository: repository.commonDir, ...command };
    saveRecord(trustPath(repository, command), record);
  }
}

/** For a repository whose folder has moved. */
export function moveTrust(from: Repository, to: Repository): void {
  const granted = loadRecords(
    statePath('trust'),
    z.extend(projectCommandSchema, { repository: z.string() }),
    () => {},
  );
  const commands = granted
    .filter(({ repository }) => repository === from.commonDir)
    .map((each) => projectCommandSchema.parse(each));
  grantTrust(to, commands);
  for (const command of commands) rmSync(trustPath(from, command), { force: true });
}
