import * as z from 'zod/mini';
import { chooseNext, focus } from '../board/focus.ts';
import { loadBoard } from '../board/load.ts';
import type { Row } from '../board/rows.ts';
import { Failure } from '../errors.ts';
import { showPane } from '../tmux/focus.ts';
import { type Context, refSchema, useCase } from './context.ts';
import { findAnyRow, named, namesOf, requireHere } from './refs.ts';

const input = z.object({ ref: refSchema });
const focused = z.object({ ...named, socket: z.string(), pane: z.string() });

/** Takes the user to a row's pane. A parked task gets its agent back, and a queued one starts. */
export async function goTo(context: Context, row: Row): Promise<z.infer<typeof focused>> {
  if (!row.isParked && !row.wait) return { ...namesOf(row), ...(await focus(row)) };
  const { socket, pane } = row.wait
    ? await (await import('./queue/run.ts')).startNow(context, { ref: row.key })
    : await (await import('./resume.ts')).resume(context, { ref: row.key });
  await showPane(socket, pane);
  return { ...namesOf(row), socket, pane };
}

export const open = useCase({ input, result: focused }, async (context, { ref }) =>
  goTo(context, await findAnyRow(context, ref)),
);

/** Takes the user to whatever most needs them, if anything does. */
export const next = useCase({ input: z.object({}), result: z.nullable(focused) }, async ({ progress }) => {
  const row = await chooseNext((await loadBoard(progress.warn)).rows);
  return row ? { ...namesOf(row), ...(await focus(row)) } : null;
});

export const path = useCase(
  { input, result: z.object({ ...named, directory: z.string() }) },
  async (context, { ref }) => {
    const row = requireHere(await findAnyRow(context, ref), ref);
    const directory = row.task?.directory ?? row.session?.directory;
    if (!directory) throw new Failure(`${row.label} has not said where it runs.`);
    return { ...namesOf(row), directory };
  },
);
