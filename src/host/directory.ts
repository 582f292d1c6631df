import { Failure } from '../errors.ts';
import { ifPresent } from './files.ts';

let wasDeleted = false;

/** A shell stays in a worktree that has been removed, and Node can start no program from there. */
export function leaveDeletedDirectory(): void {
  wasDeleted = ifPresent(() => process.cwd()) === undefined;
  if (wasDeleted) process.chdir('/');
}

/** For commands that act on wherever the user is. */
export function requireCurrentDirectory(): string {
  if (!wasDeleted) return process.cwd();
  throw new Failure('The current directory has been deleted.', { hint: 'Change to one that exists.' });
}
