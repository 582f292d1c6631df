import { createRequire } from 'node:module';
import { dependencies } from '../../../package.json';
import type { Usage } from '../../agents/transcript.ts';
import type { Settings } from '../../config/schema.ts';
import { shipped } from '../../host/installation.ts';

type Library = typeof import('@pydantic/genai-prices');

/** Prices that were worked out with another table are worked out again. */
export const PRICE_TABLE = dependencies['@pydantic/genai-prices'];

export type UserPrices = NonNullable<Settings['prices']>;

let library: Library | undefined;

/** Dollars for one request, or null if its model has no price. A sum of requests would get long-context rates. */
export function priceOf(usage: Usage, at: number): number | null {
  if (usage.cost !== undefined) return usage.cost;
  // Not bundled: the table is 600 KB, which every other command would have to load.
  library ??= createRequire(shipped('package.json'))('@pydantic/genai-prices') as Library;
  const counts = {
    input_tokens: usage.input + usage.cacheRead + usage.cacheWrite,
    output_tokens: usage.output,
    cache_read_tokens: usage.cacheRead,
    cache_write_tokens: usage.cacheWrite,
    cache_write_1h_tokens: Math.min(usage.cacheWriteLong ?? 0, usage.cacheWrite),
  };
  const model = withoutProvider(usage.model);
  try {
    return library.calcPrice(counts, model, { timestamp: new Date(at) })?.total_price ?? null;
  } catch {
    // It refuses counts that make no sense, and one such request must not hide the rest.
    return null;
  }
}

/** Dollars for one request at the user's own price, if they have given one for its model. */
export function userPriceOf(usage: Usage, prices: UserPrices): number | undefined {
  const named = (model: string) =>
    Object.entries(prices).find(([name]) => name.trim().toLowerCase() === model.toLowerCase())?.[1];
  const price = named(usage.model) ?? named(withoutProvider(usage.model));
  if (!price) return undefined;
  const { input, output, cache_read = input, cache_write = input } = price;
  const millionths =
    usage.input * input +
    usage.output * output +
    usage.cacheRead * cache_read +
    usage.cacheWrite * cache_write;
  return millionths / 1_000_000;
}

/** Gateways put the provider first, as in anthropic/claude-sonnet-4-5. */
function withoutProvider(model: string): string {
  return model.slice(model.lastIndexOf('/') + 1);
}
