import type { Row } from '../board/rows.ts';
import type { MergeStatus } from '../tasks/merge-status/merge-status.ts';
import { follow } from './commands.ts';

const GIT_REST_MS = 3000;
const COST_REST_MS = 15_000;

/** What is filled in after the first frame, because it takes git or the transcripts. */
export class Extras {
  private mergeStatuses = new Map<string, MergeStatus>();
  private costs = new Map<string, number | null>();
  private readonly started = new Set<string>();

  constructor(private readonly onChange: () => void) {}

  /** Starts asking for whatever these rows could have. */
  want(rows: Row[]): void {
    const isFirst = (name: string) => !this.started.has(name) && this.started.add(name);
    if (rows.some(({ task }) => task) && isFirst('git')) {
      void follow<MergeStatus & { directory: string }>(['ls', '--git'], GIT_REST_MS, (fresh) => {
        this.mergeStatuses = new Map(fresh.filter((row) => row.conflicts).map((row) => [row.directory, row]));
        this.onChange();
      });
    }
    if (rows.some(({ session }) => session?.conversation) && isFirst('cost')) {
      void follow<{ key: string; cost_usd: number | null }>(
        ['cost', '--by', 'task'],
        COST_REST_MS,
        (fresh) => {
          this.costs = new Map(fresh.map(({ key, cost_usd }) => [key, cost_usd]));
          this.onChange();
        },
      );
    }
  }

  addTo(rows: Row[]): Row[] {
    return rows.map((row) => ({
      ...row,
      mergeStatus: row.task && this.mergeStatuses.get(row.task.directory),
      cost: this.costs.get(row.key) ?? undefined,
    }));
  }
}
