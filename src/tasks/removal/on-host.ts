import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { hasCode } from '../../errors.ts';
import { callOn } from '../../hosts/call.ts';
import { hostsIn, requireHost } from '../../hosts/host.ts';
import { isLinkFailure } from '../../ssh/connection.ts';
import type { Warn } from '../../store/read.ts';
import { fetchBranch } from '../hosts/branch.ts';
import { supply } from '../hosts/supply.ts';
import type { RemoteTask } from '../record.ts';
import { requireRemovable } from './unsaved-work.ts';

/** The branch here is brought up to date first, so that the commits are kept on both machines. */
export async function removeFromHost(
  task: RemoteTask,
  { force, note }: { force?: boolean; note: Warn },
): Promise<void> {
  if (force && !(existsSync(task.repository.commonDir) && hostsIn().some(({ name }) => name === task.host)))
    return note(`Whatever ${task.host} has of ${task.name} is left as it is.`);
  await fetchBranch(task).catch((error) => {
    // The host may have removed it already, for a command that was cut off.
    if (isLinkFailure(error) || !(force || hasCode(error, 'remote_failed'))) throw error;
  });
  await requireRemovable(task, { force });
  await removeOnHost(task, force, note);
}

/** The host proves for itself that nothing would be lost, and keeps what it removes. Safe to repeat. */
async function removeOnHost(task: RemoteTask, force: boolean | undefined, note: Warn): Promise<void> {
  const host = requireHost(task.host);
  await supply(task, host);
  const input = { ref: task.id, force, landed: task.landed };
  await callOn(host, 'remove', input, z.unknown(), { note });
}
