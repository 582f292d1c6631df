import { loadBoard } from '../board/load.ts';
import type { Row } from '../board/rows.ts';
import { messageOf } from '../errors.ts';
import { coloursFor } from '../text/colours.ts';
import type { Action } from './actions.ts';
import { runInBackground, runInForeground } from './commands.ts';
import { draw, panelSizes } from './draw.ts';
import { Extras } from './extras.ts';
import { type Key, press } from './keys.ts';
import { overflowOf, type Scene } from './panels.ts';
import { initialState, type PickerState, selectedRow, subjectOf, withRows } from './state.ts';
import type { Page } from './tabs.ts';
import { openScreen, type Screen, waitForKey } from './terminal.ts';

const REFRESH_MS = 500;
/** For a tab that takes a command of its own to load. */
const SLOW_REFRESH_MS = 5000;
const NOTICE_MS = 5000;

/** Shows the board until the user closes it, and returns the row they chose, if any. */
export async function pick(): Promise<Row | undefined> {
  const { rows } = await loadBoard(() => {});
  return new Promise((resolve) => new Picker(initialState(rows), resolve).open());
}

class Picker {
  private readonly colours = coloursFor(process.stdout);
  private readonly extras = new Extras(() => this.take(this.state.rows));
  /** Nothing while a command has the terminal, and once the picker is closed. */
  private screen: Screen | undefined;
  private timer: NodeJS.Timeout | undefined;
  private page = { of: '', content: { lines: [] } as Page, at: 0 };
  private notice = { text: '', until: 0 };
  private readonly warned = new Set<string>();
  private isLoadingPage = false;

  constructor(
    private state: PickerState,
    private readonly finish: (chosen: Row | undefined) => void,
  ) {}

  open(): void {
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
    const { state, close, jump, run, notice, scrollBy } = press(this.state, key, Date.now());
    this.state = state;
    if (close || jump) {
      this.leave();
      this.finish(jump);
      return;
    }
    if (scrollBy) this.scroll(scrollBy);
    this.tell(notice ?? '');
    if (run) void this.run(run);
  }

  private scroll(lines: number): void {
    const { scene } = this;
    const moved = this.state.scroll + (scene.page.fromBottom ? -lines : lines);
    this.state = {
      ...this.state,
      scroll: Math.max(0, Math.min(moved, overflowOf(scene, panelSizes(scene).preview))),
    };
  }

  private async run({ args, doing, foreground, directory }: Action): Promise<void> {
    if (foreground) {
      this.leave();
      await runInForeground(args, directory);
      await waitForKey();
      return this.open();
    }
    this.tell(`${doing}…`);
    const { code, stdout, stderr } = await runInBackground(args);
    this.tell(code === 0 ? stdout || `${doing}: done.` : stderr.slice(Math.max(0, stderr.indexOf('ad: '))));
  }

  /** One at a time, so that holding a key down starts no crowd of processes. */
  private async loadPage(): Promise<void> {
    const row = selectedRow(this.state);
    if (!row || !this.screen || this.isLoadingPage) return;
    const { wanted, scene, colours } = this;
    this.isLoadingPage = true;
    // Not needed for the first frame.
    const { loadPage } = await import('./tabs.ts');
    const content = await loadPage(row, scene.state.tab, panelSizes(scene).preview.width - 1, colours).catch(
      (error) => ({
        lines: [messageOf(error)],
      }),
    );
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
    const board = await loadBoard(warn, { all: this.state.showsEnded }).catch(warn);
    const { isLive } = await import('./tabs.ts');
    if (this.screen !== screen) return;
    if (board) this.take(board.rows);
    this.extras.want(this.state.rows);
    if (isLive(this.state.tab) || Date.now() - this.page.at > SLOW_REFRESH_MS) void this.loadPage();
    this.timer = setTimeout(() => this.refresh(), REFRESH_MS);
  }
}
