import type { Spending } from '../../agents/transcript.ts';
import type { Charge, Reading, Tally } from './reading.ts';

const NOTHING: Spending = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, usd: 0 };

const tokensOf = ({ input, output, cacheRead, cacheWrite }: Charge) =>
  input + output + cacheRead + cacheWrite;

/** Turns agents' running totals into a figure for each request. Give it the sessions oldest first. */
export class Tallies {
  private readonly figures = new Map<string, number>();
  private readonly bySeries = new Map<string, Tally[]>();

  /** A session's requests, each with the agent's own figure as its `cost` where a total covers it. */
  settle(readings: Reading[]): Charge[] {
    // A subagent's requests are in a transcript of its own, and in its parent's totals.
    const timeline = readings.flatMap(({ charges }) => charges).sort((a, b) => a.at - b.at);
    const unlisted: Charge[] = [];
    for (const { charges, tallies = [] } of readings) {
      for (const tally of tallies) {
        const next = charges[charges.findIndex(({ request }) => request === tally.after) + 1];
        unlisted.push(...this.add(tally, next ? timeline.slice(0, timeline.indexOf(next)) : timeline));
      }
    }
    const settled = timeline.map((charge) => {
      const cost = this.figures.get(charge.request);
      return cost === undefined ? charge : { ...charge, cost, usd: cost };
    });
    return [...settled, ...unlisted];
  }

  /** Shares out what is new in a total. Returns what went on requests that no transcript lists, as for a title. */
  private add(tally: Tally, before: Charge[]): Charge[] {
    const series = this.bySeries.get(tally.series) ?? [];
    const requests = new Set(before.map(({ request }) => request));
    // A resume goes on from the last total, and so does a fork from its parent's.
    const base = series.findLast(({ after }) => requests.has(after));
    this.bySeries.set(tally.series, [...series, tally]);

    return growthOf(tally, base).flatMap(([model, spent]) => {
      const open = before.filter(({ request }) => !this.figures.has(request));
      const named = open.filter((charge) => charge.model === model);
      // Behind a gateway, a model answers under another name than it was asked by.
      const candidates = named.length > 0 ? named : open.filter((charge) => !tally.models[charge.model]);
      const covered = newestWithin(spent.output, candidates);
      const tokens = covered.reduce((sum, charge) => sum + tokensOf(charge), 0);
      if (tokens === 0) {
        const request = `${tally.series} ${tally.after} ${model} ${tally.models[model]?.usd}`;
        return { ...spent, request, model, at: before.at(-1)?.at ?? 0, cost: spent.usd };
      }
      for (const charge of covered) this.figures.set(charge.request, (spent.usd * tokensOf(charge)) / tokens);
      return [];
    });
  }
}

/** What each model has added since an earlier total, dearest first. */
function growthOf(tally: Tally, base: Tally | undefined): [string, Spending][] {
  return Object.entries(tally.models)
    .map(([model, now]): [string, Spending] => {
      const growth = { ...now };
      const earlier = base?.models[model] ?? NOTHING;
      for (const field of Object.keys(NOTHING) as (keyof Spending)[]) growth[field] -= earlier[field];
      return [model, growth];
    })
    .filter(([, { usd }]) => usd > 0)
    .sort(([, a], [, b]) => b.usd - a.usd);
}

/** A total lacks the requests of a run that was killed, and those that a new branch of a conversation copied. */
function newestWithin(outputTokens: number, charges: Charge[]): Charge[] {
  const taken: Charge[] = [];
  let left = outputTokens;
  for (const charge of charges.toReversed()) {
    left -= charge.output;
    if (left < 0 && taken.length > 0) break;
    taken.push(charge);
  }
  return taken;
}
