import type { Context } from '../app/context.ts';
import { list } from '../app/list.ts';
import type { Row } from '../board/rows.ts';
import { Cancelled, describeError, messageOf } from '../errors.ts';
import { markSeen } from '../sessions/inbox/seen.ts';
import { isBusy } from '../sessions/record.ts';
import { readLog } from '../store/log.ts';
import { notesOnly } from '../tasks/progress.ts';
import type { Task } from '../tasks/record.ts';
import { coloursFor } from '../text/colours.ts';
import type { Action } from './actions.ts';
import { draw } from './draw.ts';
import { Extras } from './extras.ts';
import { Jobs } from './jobs.ts';
import { point, press } from './keys.ts';
import { layOut, type Notice, roomForPrompt, type Scene } from './layout.ts';
import type { Page } from './page.ts';
import { fitsIn, PromptQueue } from './prompts.ts';
import { afterFrame, NOTHING_SEEN } from './seen.ts';
import { initialState, type PickerState, selectedRow, subjectOf, withRows } from './state.ts';
import { type Key, type Mouse, openScreen, type Screen } from './terminal.ts';

const REFRESH_MS = 500;
/** For a tab that takes git or a transcript to load. */
const SLOW_REFRESH_MS = 5000;
const NOTICE_MS = 6000;
/** A key clears a notice only once it has been there this long, unless the key before it was its cause. */
const READING_MS = 1500;
const JUST_NOW_MS = 60_000;
const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

interface Closed {
  chosen?: Row;
  /** There only if a key's job is still at work. */
  finished?: Promise<unknown>;
}

/** Shows the board until the user closes it. `tellLater` gets how a job ends after that. */
export async function pick(given: Context, tellLater: (text: string) => void): Promise<Closed> {
  const context = { ...given, prompts: undefined, progress: notesOnly(() => {}) };
  const state = initialState(await list(context, {}));
  return new Promise((finish) => new Picker(context, state, { finish, tellLater }).open());
}

class Picker {
  private readonly colours = coloursFor(process.stdout);
  private readonly prompts = new PromptQueue(() => this.takeHeldKeys());
  private readonly extras: Extras;
  private readonly jobs: Jobs;
  /** Nothing while another screen has the terminal, and once the picker is closed. */
  private screen: Screen | undefined;
  private timer: NodeJS.Timeout | undefined;
  private page = { of: '', content: { lines: [] } as Page, at: 0 };
  private seen = NOTHING_SEEN;
  private reading = { of: '', since: 0 };
  private notices: (Notice & { at: number; isReply?: boolean })[] = [];
  private readonly warned = new Set<string>();
  /** Keys that were typed ahead, for a question that an action has yet to ask. */
  private readonly heldKeys: Key[] = [];
  private isAsking = false;
  private isLoadingPage = false;
  private isClosed = false;

  constructor(
    private readonly context: Context,
    private state: PickerState,
    private readonly opener: { finish(closed: Closed): void; tellLater(text: string): void },
  ) {
    this.extras = new Extras(context, () => this.take(this.state.rows));
    this.jobs = new Jobs({ ...context, prompts: this.prompts.sudden }, (notice) => {
      if (notice) this.tell(notice);
      // A tab that is slow to load may show what the job has changed.
      this.page.at = 0;
      this.take(this.state.rows);
    });
    // Ctrl-C is a key here. While an editor has the terminal, it is the editor's.
    for (const [name, code] of Object.entries(SIGNALS)) {
      process.on(name, () => {
        if (name === 'SIGINT' && this.isClosed) this.jobs.cancelAll();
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
      { onMouse: (mouse) => this.onMouse(mouse) },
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
    this.prompts.close();
    const { finished } = this.jobs;
    const save = () => this.prompts.drafts.save();
    void save().then(() => this.opener.finish({ chosen, finished: finished?.then(save) }));
  }

  /** Lends the terminal to another screen. */
  private async aside(work: () => Promise<void>): Promise<void> {
    this.leave();
    this.heldKeys.length = 0;
    await work().catch((error) => this.tell({ text: describeError(error), isBad: true }));
    this.extras.hurry();
    this.open();
  }

  /** Names what the preview should be showing. */
  private get wanted(): string {
    const { state } = this;
    return [subjectOf(selectedRow(state)), state.tab, process.stdout.columns, Boolean(state.zoom)].join(' ');
  }

  private get scene(): Scene {
    const { state, colours, page, seen } = this;
    const { columns, rows: lines } = process.stdout;
    const now = Date.now();
    const notices = this.notices.filter(({ at, text }) => now - at < NOTICE_MS + text.length * 30);
    const isSameSubject = page.of.startsWith(`${subjectOf(selectedRow(state))} `);
    const content =
      page.of === this.wanted
        ? page.content
        : { lines: [], request: isSameSubject ? page.content.request : undefined };
    return {
      state,
      colours,
      columns,
      lines,
      now,
      page: content,
      seen,
      prompt: this.prompts.current,
      notices,
    };
  }

  private update(): void {
    if (!this.screen) return;
    const { scene } = this;
    const layout = layOut(scene);
    const { first, count } = layout.view;
    this.seen = afterFrame(this.seen, scene.page, first, scene.state.mode === 'help' ? 0 : count, scene.now);
    this.screen.show(draw({ ...scene, seen: this.seen }, layout));
    this.prompts.noteShown(scene.now);
    if (this.page.of !== this.wanted) void this.loadPage();
  }

  private tell(notice: Notice & { isReply?: boolean }): void {
    if (this.isClosed) this.opener.tellLater(notice.text);
    this.notices = [...this.notices.filter(({ isBad }) => isBad).slice(-3), { ...notice, at: Date.now() }];
    this.update();
  }

  private take(fresh: Row[]): void {
    const before = this.state.rows;
    const rows = this.jobs.addTo(this.extras.addTo(fresh));
    this.state = withRows(this.state, rows, Date.now());
    const stamp = (all: Row[]) =>
      all.map((row) => [row.key, row.since, row.tests, row.activity?.doing, row.activity?.outcome]).join();
    if (stamp(rows) !== stamp(before)) this.extras.hurry();
    const landed = landedAmong(
      before.filter(({ key, task }) => task && !rows.some((row) => row.key === key)),
    );
    if (landed) this.tell({ text: landed });
    this.update();
  }

  private onKey(key: Key): void {
    const { scene } = this;
    const { prompt, now } = scene;
    if (!prompt && this.isAsking) this.heldKeys.push(key);
    else if (prompt?.kind === 'text' && prompt.hasLines && key.ctrl && key.name === 'g') {
      const { editor } = prompt;
      void this.aside(async () =>
        editor.replace(await (await import('../sessions/edit.ts')).editText(editor.text)),
      );
    } else if (prompt) this.prompts.press(key, now, fitsIn(prompt, roomForPrompt(scene)));
    else {
      const { state, close, jump, run, notice } = press(scene, key);
      this.state = state;
      this.notices = this.notices.filter(({ at, isReply }) => !isReply && now - at < READING_MS);
      if (close || jump) this.close(jump);
      else if (run) void this.run(run);
      else if (notice) this.tell({ text: notice, isReply: true });
    }
    this.update();
  }

  private takeHeldKeys(): void {
    for (const key of this.heldKeys.splice(0)) if (this.screen) this.onKey(key);
    this.update();
  }

  private onMouse(mouse: Mouse): void {
    // While a prompt is open, what it is about can still be scrolled.
    const { scene } = this;
    const next = point(scene, mouse);
    if (!scene.prompt || next.selected === scene.state.selected) this.state = next;
    this.update();
  }

  private async run(action: Action): Promise<void> {
    const { context, prompts, jobs } = this;
    const review = (task: Task) =>
      this.aside(async () => (await import('./review/open.ts')).reviewOnScreen(context, task));
    this.isAsking = true;
    try {
      // Not needed for the first frame.
      const { FLOWS } = await import('./perform.ts');
      await FLOWS[action.key]({ context, prompts, jobs, rows: this.state.rows, review }, action);
      if (action.isMarked) this.state = { ...this.state, marked: [] };
    } catch (error) {
      // What was typed ahead was meant for its questions.
      if (!(error instanceof Cancelled)) {
        this.heldKeys.length = 0;
        this.tell({ text: describeError(error), isBad: true });
      }
    }
    this.isAsking = false;
    this.takeHeldKeys();
  }

  /** One at a time, so that holding a key down starts no crowd of processes. */
  private async loadPage(): Promise<void> {
    const row = selectedRow(this.state);
    if (!row || !this.screen || this.isLoadingPage) return;
    const { wanted, scene, colours } = this;
    this.isLoadingPage = true;
    // Not needed for the first frame.
    const { loadPage } = await import('./tabs.ts');
    const width = Math.max(8, layOut(scene).preview.width - 1);
    const content = await loadPage(this.context, row, scene.state.tab, width, colours).catch((error) => ({
      lines: [messageOf(error)],
    }));
    this.isLoadingPage = false;
    this.page = { of: wanted, content, at: Date.now() };
    this.update();
  }

  /** An answer that has stayed in the preview is as read as one in its pane. */
  private noteRead(): void {
    const { session } = selectedRow(this.state) ?? {};
    const of =
      this.state.tab === 'Now' && session?.unread && !isBusy(session)
        ? `${session.session_id} ${session.since}`
        : '';
    if (of !== this.reading.of) this.reading = { of, since: Date.now() };
    else if (session && of && Date.now() - this.reading.since > 2 * READING_MS) markSeen(session);
  }

  private async refresh(): Promise<void> {
    const { screen } = this;
    const warn = (problem: unknown) => {
      if (!this.warned.has(messageOf(problem))) this.tell({ text: messageOf(problem) });
      this.warned.add(messageOf(problem));
    };
    const context = { ...this.context, progress: notesOnly(warn) };
    const rows = await list(context, { all: this.state.showsEnded }).catch(warn);
    const { isLive } = await import('./tabs.ts');
    if (this.screen !== screen) return;
    if (rows) this.take(rows);
    this.extras.want(this.state.rows);
    this.noteRead();
    if (isLive(this.state.tab) || Date.now() - this.page.at > SLOW_REFRESH_MS) void this.loadPage();
    this.timer = setTimeout(() => this.refresh(), REFRESH_MS);
  }
}

/** A task that lands leaves the board, and nothing else would say so. */
function landedAmong(gone: Row[]): string | undefined {
  const events = (gone.length > 0 ? readLog() : []).filter(
    ({ time }) => Date.now() - Date.parse(time) < JUST_NOW_MS,
  );
  const landed = gone.filter(({ key }) =>
    events.some(({ type, task_id }) => type === 'landed' && task_id === key),
  );
  const bases = [...new Set(landed.map(({ task }) => task?.base))].join(' and ');
  return bases ? `${landed.map(({ label }) => label).join(', ')} landed on ${bases}.` : undefined;
}
