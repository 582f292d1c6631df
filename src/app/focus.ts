import * as z from 'zod/mini';
import { chooseNext, focus } from '../board/focus.ts';
import { loadBoard } from '../board/load.ts';
import { Failure } from '../errors.ts';
import { refSchema, useCase } from './context.ts';
import { named, namesOf, requireRow } from './refs.ts';

const input = z.object({ ref: refSchema });
const focused = z.object({ ...named, socket: z.string(), pane: z.string() });

/** Takes the user to a row's pane. */
export const open = useCase({ input, result: focused }, async (context, { ref }) => {
  const row = await requireRow(context, await loadBoard(context.progress.warn), ref);
  return { ...namesOf(row), ...(await focus(row)) };
});

/** Takes the user to whatever most needs them, if anything does. */
export const next = useCase({ input: z.object({}), result: z.nullable(focused) }, async ({ progress }) => {
  const row = await chooseNext((await loadBoard(progress.warn)).rows);
  return row ? { ...namesOf(row), ...(await focus(row)) } : null;
});

export const path = useCase(
  { input, result: z.object({ ...named, directory: z.string() }) },
  async (context, { ref }) => {
    const row = await requireRow(context, await loadBoard(context.progress.warn), ref);
    const directory = row.task?.directory ?? row.session?.directory;
    if (!directory) throw new Failure(`${row.label} has not said where it runs.`);
    return { ...namesOf(row), directory };
  },
);
