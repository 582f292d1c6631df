import * as z from 'zod/mini';

/** A field that a later version of an agent gives another shape is passed over, and the event still counts. */
export function loose<T extends z.ZodMiniType>(schema: T): z.ZodMiniCatch<z.ZodMiniOptional<T>> {
  return z.catch(z.optional(schema), undefined);
}

export const text = loose(z.string());
