import { join } from 'node:path';
import type { Context } from '../../app/context.ts';
import { showOnHost } from '../../app/hosts/show.ts';
import { loadReview, nextToReview, type Review } from '../../app/review.ts';
import { describeError, Failure } from '../../errors.ts';
import type { Workbench } from '../../git/trees.ts';
import { INTERRUPTS } from '../../host/caller.ts';
import { editInPlace, editText } from '../../sessions/edit.ts';
import { statsOf } from '../../tasks/checkpoints/snapshot.ts';
import { notesOnly } from '../../tasks/progress.ts';
import { isRemote, reloadTask, type Task } from '../../tasks/record.ts';
import { withWorkbench } from '../../tasks/review/changes.ts';
import { coloursFor } from '../../text/colours.ts';
import { openScreen, type Screen } from '../terminal.ts';
import { Actions } from './actions.ts';
import { draw } from './draw.ts';
import { type Controls, onKey, onMouse } from './input.ts';
import { Loader } from './loader.ts';
import { themeFor } from './paint.ts';
import { linesOfItem } from './rows.ts';
import { View } from './view.ts';

const LOOK_MS = 1500;
/** Resting this many times as long as a look took keeps a large repository from hogging the machine. */
const REST_PER_WORK = 8;
const SLOW_MS = 200;

/** Shows the review of one task, and of each next one that the user goes to, until they close it. */
export async function reviewOnScreen(context: Context, first: Task): Promise<void> {
  if (isRemote(first)) return void (await showOnHost(first, 'review', first.id));
  const screen = new ReviewScreen(context);
  try {
    for (let task: Task | undefined = first; task; ) {
      const current: Task = task;
      task = await withWorkbench(current, (bench) => screen.review(bench, current));
    }
  } finally {
    screen.close();
  }
}

class ReviewScreen {
  private readonly colours = coloursFor(process.stdout);
  private readonly context: Context;
  private background: 'light' | 'dark' | 'unknown' = 'unknown';
  /** Nothing while the editor has the terminal. */
  private screen: Screen | undefined;
  private controls: Controls | undefined;
  /** Keys are acted on in order, each once the one before it is done. */
  private queue: Promise<unknown> = Promise.resolve();
  /** A look for news writes to the workbench, which must outlast it. */
  private looking: Promise<Review | undefined> | undefined;
  private waiting = 0;
  private served = 0;
  /** Ctrl-C is a key here, and while the editor runs it is the editor's. */
  private readonly onSignal = (name: string) => (this.screen || name !== 'SIGINT') && this.controls?.close();

  constructor(context: Context) {
    const say = (text: string) => this.controls && Object.assign(this.controls.view, { notice: text });
    this.context = { ...context, prompts: undefined, progress: notesOnly(say) };
    for (const name of INTERRUPTS) process.on(name, this.onSignal);
  }

  /** Returns the task to go on with. */
  async review(bench: Workbench, task: Task): Promise<Task | undefined> {
    const { context } = this;
    const view = new View(task, await loadReview(context, bench, task));
    const loader = new Loader(context, bench, view, () => this.waiting === 0 && this.update());
    this.measure(view);
    await loader.setScope('unreviewed');
    const next = await new Promise<Task | undefined>((finish) => {
      const leave = (to?: Task) => {
        this.controls = undefined;
        finish(to);
      };
      const nextTask = async () => {
        const found = await nextToReview(context, task);
        if (!found) throw new Failure('No other task awaits review.');
        leave(found);
      };
      const actions = new Actions(context, view, loader);
      this.controls = {
        view,
        loader,
        actions,
        edit: () => this.edit(view, loader),
        editText: (editor) => this.aside(async () => editor.replace(await editText(editor.text))),
        nextTask,
        close: () => leave(),
      };
      this.open();
      this.lookLater(this.controls, LOOK_MS);
    });
    await Promise.all([this.queue, this.looking]);
    loader.close();
    return next;
  }

  close(): void {
    for (const name of INTERRUPTS) process.off(name, this.onSignal);
    this.screen?.close();
  }

  private open(): void {
    const relayOut = ({ view }: Controls) => {
      this.measure(view);
      view.layOut();
    };
    this.screen ??= openScreen(
      (key) => this.serve((controls) => onKey(controls, key), { isUsers: true }),
      () => this.serve(relayOut),
      {
        onMouse: (mouse) => this.serve((controls) => onMouse(controls, mouse), { isUsers: true }),
        onBackground: (background) => {
          this.background = background;
          this.serve(({ view }) => this.measure(view));
        },
      },
    );
    this.update();
  }

  private measure(view: View): void {
    view.size = { columns: process.stdout.columns || 80, lines: process.stdout.rows || 24 };
    view.theme = this.colours.isColorSupported ? themeFor(this.background, this.context.env) : undefined;
  }

  private update(): void {
    if (this.controls) this.screen?.show(draw(this.controls.view, this.colours));
  }

  /** What was typed for one task is never taken for the next. */
  private serve(work: (controls: Controls) => unknown, { isUsers = false } = {}): void {
    const { controls } = this;
    if (!controls) return;
    const { view } = controls;
    this.waiting++;
    this.queue = this.queue.then(async () => {
      if (isUsers) view.notice = '';
      const slow = setTimeout(
        () =>
          isUsers &&
          this.screen?.show(draw(Object.create(view, { notice: { value: 'Working…' } }), this.colours)),
        SLOW_MS,
      );
      try {
        if (controls === this.controls) await work(controls);
      } catch (error) {
        view.notice = describeError(error);
      }
      clearTimeout(slow);
      if (isUsers) this.served++;
      if (--this.waiting === 0) this.update();
    });
  }

  /** The agent, or another, may change files or leave comments meanwhile. */
  private lookLater(controls: Controls, restMs: number): void {
    const { view, loader } = controls;
    const look = async () => {
      if (controls !== this.controls) return;
      const [began, { served }] = [performance.now(), this];
      if (!reloadTask(view.task)) {
        return this.serve(() =>
          Object.assign(view, {
            notice: `${view.task.name} has landed, or been removed. Tab goes to the next task.`,
          }),
        );
      }
      this.looking = this.screen && loader.lookForNews().catch(() => undefined);
      const news = await this.looking;
      const isFree = () => served === this.served && !view.prompt && view.anchor === undefined;
      if (news) this.serve(() => isFree() && loader.take(news, { unlessReading: true }));
      this.lookLater(controls, Math.max(LOOK_MS, (performance.now() - began) * REST_PER_WORK));
    };
    setTimeout(look, restMs).unref();
  }

  /** Lends the terminal to another program. */
  private aside<T>(work: () => Promise<T>): Promise<T> {
    this.screen?.close();
    this.screen = undefined;
    return work().finally(() => this.open());
  }

  private async edit(view: View, loader: Loader): Promise<void> {
    const { entry, task, rows, cursor } = view;
    if (!entry || !statsOf(task.directory, entry.path))
      throw new Failure('That file is not in the worktree.');
    const near = rows.slice(0, cursor + 1).findLast(({ item }) => item.kind === 'lines')?.item;
    const line = linesOfItem(near).at(-1)?.now ?? 1;
    const code = await this.aside(() => editInPlace(join(task.directory, entry.path), line));
    this.measure(view);
    await loader.take((await loader.lookForNews()) ?? view.review);
    if (code !== 0) view.notice = `The editor ended with code ${code}.`;
  }
}
