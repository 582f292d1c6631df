import * as z from 'zod/mini';
import { requireTask } from '../board/resolve.ts';
import { withTask } from '../tasks/lock.ts';
import { requireName } from '../tasks/names.ts';
import { renameQueued, renameTask } from '../tasks/rename.ts';
import { refSchema, useCase } from './context.ts';
import { findAnyRow, requireHere } from './refs.ts';

const result = z.object({ name: z.string(), repo: z.string(), branch: z.string(), former_name: z.string() });

/** Renames a task, its window, and a branch that nobody else knows of. */
export const rename = useCase(
  { input: z.object({ ref: refSchema, name: z.string() }), result },
  async (context, input) => {
    const name = requireName(input.name);
    const row = await findAnyRow(context, input.ref);
    const found = row.wait?.queued.task ?? requireTask(requireHere(row, input.ref));
    const names = { repo: found.repository.name, former_name: found.name };
    const renamed = row.wait && (await renameQueued(row.wait.queued, name));
    if (renamed) return { ...renamed, ...names };
    return withTask(found, 'rename', async (task) => ({
      ...(await renameTask(task, name, context.progress.note)),
      ...names,
    }));
  },
);
