import * as z from 'zod/mini';
import { BUILT_IN_AGENTS } from './agent-schema.ts';
import { commands, folded, isTable, unwrapped } from './values.ts';

/** Told of each key that is left out. `twin` is another spelling of it in the same table, which counts instead. */
type OnStray = (path: string[], known: string[], twin?: string) => void;

/** Three decimals are left alone, except after 0: "1.000" is a thousand to many. */
const PLAIN_NUMBER = /^\s*(\d+(\.\d\d?)?|0\.\d+)\s*$/;

/**
 * Rewrites what a person typed as the schema spells it, where it can mean only one thing.
 * The rest is passed on as it is, for the schema to refuse.
 */
export function normalise(
  value: unknown,
  wrapped: z.core.$ZodType,
  path: string[],
  onStray: OnStray,
): unknown {
  const schema = unwrapped(wrapped);
  const inner = (item: unknown, itemSchema: z.core.$ZodType) => normalise(item, itemSchema, path, onStray);
  if (schema instanceof z.ZodMiniObject || schema instanceof z.ZodMiniRecord)
    return isTable(value) ? normaliseTable(value, schema, path, onStray) : value;
  if (schema instanceof z.ZodMiniUnion) {
    const readings = schema.def.options.map((option) => z.safeParse(option, inner(value, option)));
    return readings.find(({ success }) => success)?.data ?? value;
  }
  if (schema instanceof z.ZodMiniTuple && Array.isArray(value))
    return value.map((item, index) => inner(item, schema.def.items[index] ?? z.unknown()));
  if (schema instanceof z.ZodMiniArray) {
    const isOneItem = typeof value === 'string' && (schema === commands || /^[^\s,]+$/.test(value.trim()));
    const items = isOneItem ? [value.trim()] : value;
    return Array.isArray(items) ? items.map((item) => inner(item, schema.def.element)) : value;
  }
  return typeof value === 'string' ? normaliseText(value, schema) : value;
}

function normaliseText(value: string, schema: z.core.$ZodType): unknown {
  if (schema instanceof z.ZodMiniEnum)
    return spellingOf(value, Object.values(schema.def.entries).map(String)) ?? value;
  if (schema instanceof z.ZodMiniBoolean && /^(true|false)$/.test(folded(value)))
    return folded(value) === 'true';
  const wantsNumber = schema instanceof z.ZodMiniNumber || schema instanceof z.ZodMiniLiteral;
  return wantsNumber && PLAIN_NUMBER.test(value) ? Number(value) : value;
}

function spellingOf(word: string, known: string[]): string | undefined {
  return known.includes(word) ? word : known.find((each) => folded(each) === folded(word));
}

function normaliseTable(
  written: Record<string, unknown>,
  schema: z.ZodMiniObject | z.ZodMiniRecord,
  path: string[],
  onStray: OnStray,
): Record<string, unknown> {
  const shape: z.core.$ZodShape = schema instanceof z.ZodMiniObject ? schema.shape : {};
  const anyName = schema instanceof z.ZodMiniRecord ? schema.def.valueType : undefined;
  const known = Object.keys(shape);
  const taken = new Map<string, { key: string; value: unknown }>();
  for (const [key, value] of Object.entries(written)) {
    const name = spellingOf(key, known) ?? builtInAgent([...path, key]) ?? key;
    const valueSchema = known.includes(name) ? shape[name] : anyName;
    const twin = name !== key && Object.hasOwn(written, name) ? name : taken.get(name)?.key;
    if (!valueSchema || twin) onStray([...path, key], known, twin);
    else taken.set(name, { key, value: normalise(value, valueSchema, [...path, name], onStray) });
  }
  return Object.fromEntries([...taken].map(([name, { value }]) => [name, value]));
}

/** Under any other spelling, `[agents.Claude]` would define an agent that can never be chosen. */
function builtInAgent(path: string[]): string | undefined {
  return BUILT_IN_AGENTS.find((name) => path.join('.').toLowerCase() === `agents.${name}`);
}
