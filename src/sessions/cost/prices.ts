import { createRequire } from 'node:module';
import { dependencies } from '../../../package.json';
import type { Usage } from '../../agents/transcript.ts';
import { shipped } from '../../host/installation.ts';

type Library = typeof import('@pydantic/genai-prices');

/** Prices that were worked out with another table are worked out again. */
export const PRICE_TABLE = dependencies['@pydantic/genai-prices'];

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
  // Gateways put the provider first, as in anthropic/claude-sonnet-4-5.
  const model = usage.model.slice(usage.model.lastIndexOf('/') + 1);
  try {
    return library.calcPrice(counts, model, { timestamp: new Date(at) })?.total_price ?? null;
  } catch {
    // It refuses counts that make no sense, and one such request must not hide the rest.
    return null;
  }
}
