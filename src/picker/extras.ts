import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../app/context.ts';
import { list } from '../app/list.ts';
import type { Row } from '../board/rows.ts';
import { WakeSignal } from '../host/wake-signal.ts';
import type { MergeStatus } from '../tasks/merge-status/merge-status.ts';

/** Resting this many times as long as a look took keeps a large repository from hogging the machine. */
const REST_PER_WORK = 5;
const GIT_REST_MS = 3000;
const COST_REST_MS = 15_000;

/** What is filled in after the first frame, because it takes git or the transcripts. */
export class Extras {
  private mergeStatuses = new Map<string, MergeStatus | undefined>();
  private costs = new Map<string, number | null>();
  private readonly changed = new WakeSignal();
  private readonly started = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly onChange: () => void,
  ) {}

  /** Starts asking for whatever these rows could have. */
  want(rows: Row[]): void {
    const isFirst = (name: string) => !this.started.has(name) && this.started.add(name);
    if (rows.some(({ task }) => task) && isFirst('git')) {
      void this.repeat(GIT_REST_MS, async () => {
        const fresh = await list(this.context, { git: true });
        this.mergeStatuses = new Map(fresh.map(({ key, mergeStatus }) => [key, mergeStatus]));
      });
    }
    if (rows.some(({ session }) => session?.conversation) && isFirst('cost')) {
      void this.repeat(COST_REST_MS, async () => {
        this.costs = await (await import('./reading.ts')).read('costs');
      });
    }
  }

  /** For when something is known to have changed. */
  hurry(): void {
    this.changed.send();
  }

  private async repeat(shortestRestMs: number, look: () => Promise<void>): Promise<void> {
    const started = performance.now();
    // The last figures stand until a look succeeds.
    await look().then(this.onChange, () => {});
    const rest = Math.max(shortestRestMs, (performance.now() - started) * REST_PER_WORK);
    await (shortestRestMs === GIT_REST_MS ? this.changed.wait(rest) : sleep(rest));
    void this.repeat(shortestRestMs, look);
  }

  addTo(rows: Row[]): Row[] {
    return rows.map((row) => ({
      ...row,
      mergeStatus: this.mergeStatuses.get(row.key),
      cost: this.costs.get(row.key) ?? undefined,
    }));
  }
}
