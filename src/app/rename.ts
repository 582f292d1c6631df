import * as z from 'zod/mini';
import { withTask } from '../tasks/lock.ts';
import { requireName } from '../tasks/names.ts';
import { renameTask } from '../tasks/rename.ts';
import { refSchema, useCase } from './context.ts';
import { findTask } from './refs.ts';

const result = z.object({ name: z.string(), repo: z.string(), branch: z.string(), former_name: z.string() });

/** Renames a task, its window, and a branch that nobody else knows of. */
export const rename = useCase(
  { input: z.object({ ref: refSchema, name: z.string() }), result },
  async (context, input) => {
    const name = requireName(input.name);
    return withTask(await findTask(context, input.ref), 'rename', async (task) => ({
      ...(await renameTask(task, name, context.progress.note)),
      repo: task.repository.name,
      former_name: task.name,
    }));
  },
);
