import { closeSync, openSync, readSync } from 'node:fs';
import * as z from 'zod/mini';
import { loose, text } from './payloads.ts';

/** A message's content, as a string or as blocks, in the form that the agents have in common. */
export const contentSchema = z.lazy(() =>
  z.union([z.string(), z.array(z.looseObject({ type: text, text }))]),
);
export type Content = z.infer<typeof contentSchema>;

export const tokens = z.catch(z.number(), 0);

export function textOf(content: Content | undefined): string {
  if (typeof content !== 'object') return content ?? '';
  return content.flatMap((block) => block.text ?? []).join('\n');
}

const FIRST_ROW_BYTES = 128 * 1024;

/** The row with which a transcript introduces itself, if it can be read. */
export function firstRow(path: string): unknown {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const buffer = Buffer.allocUnsafe(FIRST_ROW_BYTES);
    const head = buffer.subarray(0, readSync(file, buffer));
    return JSON.parse(head.toString('utf8', 0, head.indexOf('\n')));
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

const inputSchema = z.lazy(() =>
  z.object({
    command: text,
    cmd: text,
    file_path: text,
    path: text,
    url: text,
    pattern: text,
    description: loose(z.string()),
  }),
);

/** What a tool call acts on, from its arguments. */
export function subjectOf(input: unknown): string | undefined {
  return Object.values(inputSchema.safeParse(input).data ?? {}).find(Boolean);
}
