import { loadBoard } from '../board/load.ts';
import type { Row } from '../board/rows.ts';
import { messageOf } from '../errors.ts';
import { coloursFor } from '../text/colours.ts';
import { draw } from './draw.ts';
import { followOutlooks, type Outlooks } from './outlooks.ts';
import { initialState, type Key, press, selectedRow, withRows } from './state.ts';
import { openScreen } from './terminal.ts';

const REFRESH_MS = 500;

/** Shows the board until the user closes it, and returns the row they chose, if any. */
export async function pick(): Promise<Row | undefined> {
  const colours = coloursFor(process.stdout);
  let notice: string | undefined;
  const complain = (problem: unknown) => {
    notice = messageOf(problem);
  };
  let state = initialState((await loadBoard(complain)).rows);
  let preview: { key?: string; lines: string[] } = { lines: [] };
  let open = true;
  let outlooks: Outlooks | undefined;
  const marked = (rows: Row[]) =>
    rows.map((row) => (row.task ? { ...row, outlook: outlooks?.get(row.task.directory) } : row));

  return new Promise((resolve) => {
    const screen = openScreen(onKey, redraw);
    let timer = setTimeout(refresh, REFRESH_MS);
    redraw();
    void refreshPreview().then(startMarking);

    function startMarking(): void {
      if (!open || outlooks || !state.rows.some((row) => row.task)) return;
      outlooks = new Map();
      followOutlooks((fresh) => {
        outlooks = fresh;
        state = withRows(state, marked(state.rows));
        redraw();
      });
    }

    function redraw(): void {
      const { columns, rows: lines } = process.stdout;
      const shown = preview.key === state.selected ? preview.lines : [];
      if (open)
        screen.show(draw({ state, preview: shown, notice, columns, lines, colours, now: Date.now() }));
    }

    function onKey(key: Key): void {
      const outcome = press(state, key);
      if (outcome === 'close' || 'jump' in outcome) {
        open = false;
        clearTimeout(timer);
        screen.close();
        resolve(outcome === 'close' ? undefined : outcome.jump);
        return;
      }
      const moved = outcome.selected !== state.selected;
      state = outcome;
      redraw();
      if (moved) void refreshPreview();
    }

    async function refreshPreview(): Promise<void> {
      const row = selectedRow(state);
      if (!row) return;
      // Not needed for the first frame.
      const { loadPreview } = await import('./preview.ts');
      const lines = await loadPreview(row, colours.isColorSupported).catch((error) => [
        ` ${messageOf(error)}`,
      ]);
      if (row.key === state.selected) preview = { key: row.key, lines };
      redraw();
    }

    async function refresh(): Promise<void> {
      notice = undefined;
      const board = await loadBoard(complain).catch(complain);
      if (board) state = withRows(state, marked(board.rows));
      startMarking();
      redraw();
      await refreshPreview();
      if (open) timer = setTimeout(refresh, REFRESH_MS);
    }
  });
}
