import * as z from 'zod/mini';

/** A schema's own message finishes the sentence "<key> must be …". */
export const text = z.string('text in quotes').check(z.trim(), z.minLength(1, 'text that is not empty'));
export const flag = z.boolean('true or false');
export const list = z.array(text, 'a list of texts, such as ["a", "b"]');
/** Apart from `list`, because a lone text with blanks in it is one command but may be several names. */
export const commands = z.array(text, 'a list of commands, such as ["npm ci"]');

export function oneOf<const T extends readonly string[]>(values: T) {
  return z.enum(values, `one of ${values.map((value) => `"${value}"`).join(', ')}`);
}

export function table<T extends z.core.$ZodShape>(shape: T) {
  return z.partial(z.object(shape, 'a table'));
}

export function tablesByName<T extends z.ZodMiniType>(entry: T) {
  return z.record(z.string(), entry, 'a table');
}

/** Built only once a file uses it. Without the pipe, zod looks inside even for a key that is left out. */
export function deferred<T extends z.ZodMiniType>(build: () => T) {
  return z.pipe(z.any(), z.lazy(build));
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A schema without the wrappers that only make it optional or put off building it. */
export function unwrapped(schema: z.core.$ZodType): z.core.$ZodType {
  if (schema instanceof z.ZodMiniOptional) return unwrapped(schema.def.innerType);
  if (schema instanceof z.ZodMiniPipe) return unwrapped(schema.def.out);
  return schema instanceof z.ZodMiniLazy ? unwrapped(schema._zod.innerType) : schema;
}

/** What is left of a word when letter case, blanks, dashes and underscores are set aside. */
export function folded(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, '');
}
