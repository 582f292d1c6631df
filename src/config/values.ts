import * as z from 'zod/mini';

/** A schema's own message finishes the sentence "<key> must be …". */
export const text = z.string('text in quotes').check(z.trim(), z.minLength(1, 'text that is not empty'));
export const flag = z.boolean('true or false');
export const list = z.array(text, 'a list of texts, such as ["a", "b"]');

export function oneOf<const T extends readonly string[]>(values: T) {
  return z.enum(values, `one of ${values.map((value) => `"${value}"`).join(', ')}`);
}

export function table<T extends z.core.$ZodShape>(shape: T) {
  return z.partial(z.object(shape, 'a table'));
}

export function tablesByName<T extends z.ZodMiniType>(entry: T) {
  return z.record(z.string(), entry, 'a table');
}
