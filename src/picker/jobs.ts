import { type Context, recoverIfNeeded } from '../app/context.ts';
import type { Activity, Row } from '../board/rows.ts';
import { Cancelled, describeError } from '../errors.ts';
import { onBehalfOf } from '../host/caller.ts';
import { notesOnly, type Progress, step } from '../tasks/progress.ts';
import type { Task } from '../tasks/record.ts';
import type { Notice } from './layout.ts';

/** Returns what to say of its result. `fail` is for one row of several. */
export type Work = (
  context: Context,
  fail: (row: Row, error: unknown) => void,
) => Promise<string | undefined>;

interface Job extends Activity {
  stopper: AbortController;
  /** How it ended is shown until the row's session has moved on. */
  since?: string;
}

/** A popup has only tmux's environment, which may lack what the user's shell gave the task, such as a virtualenv. */
async function asForTask(context: Context, task: Task | undefined): Promise<Context> {
  const kept =
    task &&
    (await onBehalfOf(context, async () =>
      (await import('../tasks/environment.ts')).keptEnvironment(task, 'agent'),
    ));
  const { TMUX, TMUX_PANE, AD_CLIENT } = context.env;
  return kept ? { ...context, env: { ...kept, TMUX, TMUX_PANE, AD_CLIENT } } : context;
}

/** What keys have begun. It runs beside the picker, and goes on after that has closed. */
export class Jobs {
  private readonly byRow = new Map<string, Job[]>();
  private readonly running = new Set<Promise<void>>();

  constructor(
    private readonly context: Context,
    private readonly onChange: (notice?: Notice) => void,
  ) {}

  /** Nothing if none is running. */
  get finished(): Promise<unknown> | undefined {
    return this.running.size > 0 ? Promise.all(this.running) : undefined;
  }

  /** `after` is what it waits for first. */
  start(rows: Row[], doing: string, work: Work, after?: Promise<void>): Promise<void> {
    const job: Job = { doing, text: after ? 'waiting' : '', stopper: new AbortController() };
    for (const { key } of rows)
      this.byRow.set(key, [...(this.byRow.get(key) ?? []).filter(({ outcome }) => !outcome), job]);
    const running = this.run(rows, job, work, after).finally(() => this.running.delete(running));
    this.running.add(running);
    this.onChange();
    return running;
  }

  cancel({ key }: Row): void {
    for (const { stopper } of this.byRow.get(key) ?? []) stopper.abort(new Cancelled());
  }

  cancelAll(): void {
    for (const { stopper } of [...this.byRow.values()].flat()) stopper.abort(new Cancelled());
  }

  addTo(rows: Row[]): Row[] {
    return rows.map((row) => {
      const jobs = this.byRow.get(row.key);
      const job = jobs?.find(({ outcome }) => !outcome) ?? jobs?.at(-1);
      const isOver = job?.outcome && row.session && row.session.since > (job.since ?? '');
      return {
        ...row,
        activity: job && !isOver ? { doing: job.doing, text: job.text, outcome: job.outcome } : undefined,
      };
    });
  }

  private async run(rows: Row[], job: Job, work: Work, after: Promise<void> | undefined): Promise<void> {
    const notes: string[] = [];
    const failures = new Map<string, string>();
    const { signal } = job.stopper;
    // What it runs must neither read the picker's keys nor end with its popup.
    const context = { ...this.context, signal, shielded: true, progress: this.progressOf(job, notes) };
    let ending: Notice;
    try {
      await after;
      job.text = '';
      signal.throwIfAborted();
      await recoverIfNeeded(context);
      const said = await work(await asForTask(context, rows[0]?.task), ({ key }, error) =>
        failures.set(key, describeError(error)),
      );
      ending = { text: said ?? '', isBad: failures.size > 0 };
    } catch (error) {
      const text = describeError(error);
      const [only] = rows.length === 1 ? rows : [];
      const isBad = !(error instanceof Cancelled);
      // A row's preview has the rest.
      const gist = only && isBad ? (text.split(/(?<!:)\n/)[0] ?? '') : text;
      ending = { text: only && !gist.includes(only.name) ? `${only.label}: ${gist}` : gist, isBad };
      if (isBad) for (const { key } of rows) failures.set(key, text);
    }
    const since = new Date().toISOString();
    for (const { key } of rows) {
      const text = [failures.get(key), ...(rows.length === 1 ? notes : [])].filter(Boolean).join('\n');
      const ended = text
        ? [{ ...job, text, since, outcome: failures.has(key) ? ('failed' as const) : ('done' as const) }]
        : [];
      this.byRow.set(key, [...(this.byRow.get(key) ?? []).filter((each) => each !== job), ...ended]);
    }
    const text = [ending.text, ...notes].filter(Boolean).join('\n');
    this.onChange(text ? { ...ending, text } : undefined);
  }

  private progressOf(job: Job, notes: string[]): Progress {
    const progress = notesOnly((text) => void (notes.includes(text) || notes.push(text)));
    const shown: Progress['steps'] = (steps) =>
      progress.steps(
        steps.map(({ title, run }) =>
          step(title, (report) => {
            job.text = title;
            this.onChange();
            return run({ ...report, skip: () => undefined });
          }),
        ),
      );
    return { ...progress, steps: shown };
  }
}
