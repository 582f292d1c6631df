import type * as z from 'zod/mini';
import { messageOf } from '../errors.ts';
import { namesIn, readText } from '../host/files.ts';

export type Warn = (message: string) => void;

/** A damaged record is skipped with a warning, so that it never hides the others. */
export function loadRecord<T>(path: string, schema: z.ZodMiniType<T>, warn: Warn): T | undefined {
  try {
    const text = readText(path);
    if (text === undefined) return undefined;
    const parsed = schema.safeParse(JSON.parse(text.trimStart()));
    if (parsed.success) return parsed.data;
    const field = parsed.error.issues[0]?.path.join('.');
    warn(`Skipped ${path}: ${field ? `"${field}" is missing or wrong` : 'it is not a record'}.`);
  } catch (error) {
    warn(`Skipped ${path}: ${error instanceof SyntaxError ? 'it is not valid JSON' : messageOf(error)}.`);
  }
  return undefined;
}

export function recordFiles(folder: string): string[] {
  return namesIn(folder)
    .filter((name) => name.endsWith('.json') && !name.startsWith('.'))
    .map((name) => `${folder}/${name}`);
}

export function loadRecords<T>(folder: string, schema: z.ZodMiniType<T>, warn: Warn): T[] {
  return recordFiles(folder).flatMap((path) => loadRecord(path, schema, warn) ?? []);
}
