import { keepAttached } from '../../app/hosts/show.ts';

/** `ad attach <task id>`, the command of the window that shows a remote task. */
export function attach([id = '']: string[]): Promise<void> {
  return keepAttached(id);
}
