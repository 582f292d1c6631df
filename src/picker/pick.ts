import type { Context, UseCase } from '../app/context.ts';
import { list } from '../app/list.ts';
import type { Row } from '../board/rows.ts';
import { describeError, messageOf } from '../errors.ts';
import { notesOnly } from '../tasks/progress.ts';
import type { Task } from '../tasks/record.ts';
import { coloursFor } from '../text/colours.ts';
import type { Action } from './actions.ts';
import { draw, panelSizes } from './draw.ts';
import { Extras } from './extras.ts';
import { press } from './keys.ts';
import { overflowOf, type Scene } from './panels.ts';
import { initialState, type PickerState, selectedRow, subjectOf, withRows } from './state.ts';
import type { Page } from './tabs.ts';
import { type Key, openScreen, type Screen, waitForKey } from './terminal.ts';

const REFRESH_MS = 500;
/** For a tab that takes git or a transcript to load. */
const SLOW_REFRESH_MS = 5000;
const NOTICE_MS = 5000;
const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

/** What the picker needs from whoever opened it. */
interface Opener {
  context: Context;
  /** Runs something that may prompt or take long on the plain terminal, and prints how it ended. */
  inTerminal(work: UseCase<object, string>): Promise<void>;
}

interface Closed {
  chosen?: Row;
  /** There only if a key's action is still at work. */
  finished?: Promise<unknown>;
}

/** Shows the board until the user closes it. */
export async function pick({ context, inTerminal }: Opener): Promise<Closed> {
  const silent = { ...context, prompts: undefined, progress: notesOnly(() => {}) };
  const state = initialState(await list(silent, {}));
  return new Promise((resolve) => new Picker({ context: silent, inTerminal }, state, resolve).open());
}

class Picker {
  private readonly colours = coloursFor(process.stdout);
  private readonly extras: Extras;
  private readonly atWork = new Set<Promise<unknown>>();
  /** Nothing while an action has the terminal, and once the picker is closed. */
  private screen: Screen | undefined;
  private timer: NodeJS.Timeout | undefined;
  private page = { of: '', content: { lines: [] } as Page, at: 0 };
  private notice = { text: '', until: 0 };
  private readonly warned = new Set<string>();
  private isLoadingPage = false;
  private isClosed = false;

  constructor(
    private readonly opener: Opener,
    private state: PickerState,
    private readonly finish: (closed: Closed) => void,
  ) {
    this.extras = new Extras(opener.context, () => this.take(this.state.rows));
    // Ctrl-C is a key here. While an action has the terminal, it stops only that.
    for (const [name, code] of Object.entries(SIGNALS)) {
      process.on(name, () => {
        if (name === 'SIGINT' && !this.screen) return;
        process.exitCode ??= this.isClosed ? 0 : code;
        this.close();
      });
    }
  }

  open(): void {
    if (this.isClosed) return;
    this.screen = openScreen(
      (key) => this.onKey(key),
      () => this.update(),
    );
    this.update();
    this.timer = setTimeout(() => this.refresh(), REFRESH_MS / 5);
  }

  private leave(): void {
    clearTimeout(this.timer);
    this.screen?.close();
    this.screen = undefined;
  }

  private close(chosen?: Row): void {
    this.isClosed = true;
    this.leave();
    this.finish({ chosen, finished: this.atWork.size > 0 ? Promise.all(this.atWork) : undefined });
  }

  /** Names what the preview should be showing. */
  private get wanted(): string {
    return [subjectOf(selectedRow(this.state)), this.state.tab, process.stdout.columns].join(' ');
  }

  private get scene(): Scene {
    const { state, colours, page, notice } = this;
    const { columns, rows: lines } = process.stdout;
    const now = Date.now();
    const content = page.of === this.wanted ? page.content : { lines: [] };
    return {
      state,
      colours,
      columns,
      lines,
      now,
      page: content,
      notice: now < notice.until ? notice.text : undefined,
    };
  }

  private update(): void {
    this.screen?.show(draw(this.scene));
    if (this.page.of !== this.wanted) void this.loadPage();
  }

  private tell(text: string): void {
    this.notice = { text, until: Date.now() + NOTICE_MS };
    this.update();
  }

  private take(rows: Row[]): void {
    this.state = withRows(this.state, this.extras.addTo(rows), Date.now());
    this.update();
  }

  private onKey(key: Key): void {
    const { state, close, jump, review, run, notice, scrollBy } = press(this.state, key, Date.now());
    this.state = state;
    if (close || jump) {
      this.close(jump);
      return;
    }
    if (scrollBy) this.scroll(scrollBy);
    this.tell(notice ?? '');
    if (run) void this.run(run);
    if (review) void this.review(review);
  }

  private async review(task: Task): Promise<void> {
    this.leave();
    const { reviewOnScreen } = await import('./review/open.ts');
    const failure = await reviewOnScreen(this.opener.context, task).catch(describeError);
    this.open();
    this.tell(failure ?? '');
  }

  private scroll(lines: number): void {
    const { scene } = this;
    const moved = this.state.scroll + (scene.page.fromBottom ? -lines : lines);
    this.state = {
      ...this.state,
      scroll: Math.max(0, Math.min(moved, overflowOf(scene, panelSizes(scene).preview))),
    };
  }

  private async run(action: Action): Promise<void> {
    const { context, inTerminal } = this.opener;
    // Not needed for the first frame.
    const work = async (given: Context) => (await import('./perform.ts')).perform(given, action);
    if (action.foreground) {
      this.leave();
      await this.toItsEnd(inTerminal(work));
      if (!this.isClosed) await waitForKey();
      return this.open();
    }
    this.tell(`${action.doing}…`);
    const said: string[] = [];
    const progress = notesOnly((text) => said.push(text));
    const ending = await this.toItsEnd(work({ ...context, progress }).catch(describeError));
    this.tell([ending, ...said].join(' '));
  }

  private toItsEnd<T>(work: Promise<T>): Promise<T> {
    this.atWork.add(work);
    return work.finally(() => this.atWork.delete(work));
  }

  /** One at a time, so that holding a key down starts no crowd of processes. */
  private async loadPage(): Promise<void> {
    const row = selectedRow(this.state);
    if (!row || !this.screen || this.isLoadingPage) return;
    const { wanted, scene, colours } = this;
    this.isLoadingPage = true;
    // Not needed for the first frame.
    const { loadPage } = await import('./tabs.ts');
    const content = await loadPage(
      this.opener.context,
      row,
      scene.state.tab,
      panelSizes(scene).preview.width - 1,
      colours,
    ).catch((error) => ({
      lines: [messageOf(error)],
    }));
    this.isLoadingPage = false;
    this.page = { of: wanted, content, at: Date.now() };
    this.update();
  }

  private async refresh(): Promise<void> {
    const { screen } = this;
    const warn = (problem: unknown) => {
      if (!this.warned.has(messageOf(problem))) this.tell(messageOf(problem));
      this.warned.add(messageOf(problem));
    };
    const context = { ...this.opener.context, progress: notesOnly(warn) };
    const rows = await list(context, { all: this.state.showsEnded }).catch(warn);
    const { isLive } = await import('./tabs.ts');
    if (this.screen !== screen) return;
    if (rows) this.take(rows);
    this.extras.want(this.state.rows);
    if (isLive(this.state.tab) || Date.now() - this.page.at > SLOW_REFRESH_MS) void this.loadPage();
    this.timer = setTimeout(() => this.refresh(), REFRESH_MS);
  }
}
