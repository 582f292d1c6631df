import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Repository, repositoryPath } from '../../git/repository.ts';
import { removeOlderThan } from '../../host/files.ts';
import { digest } from '../../store/digest.ts';
import { DAY_MS } from '../../text/age.ts';

const KEPT_MS = 90 * DAY_MS;

/** In the git folder, because a sandboxed agent can write there and not under HOME. */
export function passesFolder(repository: Repository): string {
  return repositoryPath(repository, 'passes');
}

/** A pass holds for one tree under one command. */
function passPath(repository: Repository, tree: string, command: string): string {
  return join(passesFolder(repository), `${tree}-${digest(command)}`);
}

export function hasPassed(repository: Repository, tree: string, command: string): boolean {
  return existsSync(passPath(repository, tree, command));
}

export function recordPass(repository: Repository, tree: string, command: string): void {
  mkdirSync(passesFolder(repository), { recursive: true });
  writeFileSync(passPath(repository, tree, command), '');
  removeOlderThan(passesFolder(repository), KEPT_MS);
}
