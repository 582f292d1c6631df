import { headerLine, layoutFor, rowLine } from '../board/table.ts';
import { clip, fit, widthOf, withoutColours } from '../text/columns.ts';
import { oneLine } from '../text/plain.ts';
import { isRow, type Layout, type Scene } from './layout.ts';
import { type PickerState, selectedRow, type Tab, tabsOf } from './state.ts';

export function listPanel({ state, colours, now }: Scene, { list, items }: Layout): string[] {
  const selected = selectedRow(state);
  const columns = layoutFor(state.rows, list.width - 2);
  return items.map((item) => {
    if (typeof item === 'string') return colours.dim(`     └ ${oneLine(item)}`);
    if (!isRow(item)) return ` ${headerLine(item, colours)}`;
    const [mark, line] = [state.marked.includes(item.key) ? '+' : ' ', rowLine(item, columns, colours, now)];
    if (item !== selected) return ` ${colours.bold(mark)}${line}`;
    // Reverse video suits any theme; colours inside it would show as patches.
    return colours.inverse(fit(`>${mark}${withoutColours(line)}`, list.width));
  });
}

export function previewPanel(scene: Scene, { preview, view }: Layout): string[] {
  // A pane's own background must not run on into what is drawn beside it.
  const closed = (line: string) => (line.includes('\x1b') ? `${line}\x1b[0m` : line);
  const text = scene.page.lines
    .slice(view.first, view.first + view.count)
    .map((line) => ` ${closed(clip(line, preview.width - 1))}`);
  return [tabBar(scene, preview.width, view), ...text];
}

/** Each takes two columns more than its title, after one for the rule. */
export function tabTitles(state: PickerState, width: number): { tab: Tab; title: string }[] {
  const SHORT: Partial<Record<Tab, string>> = { Conversation: 'Talk', Diagrams: 'Draw' };
  return tabsOf(state).map((tab) => ({ tab, title: (width < 60 && SHORT[tab]) || tab }));
}

function tabBar({ state, colours }: Scene, width: number, { first, overflow }: Layout['view']): string {
  const more = first < overflow ? ` ↓${overflow - first} ` : '';
  const tabs = tabTitles(state, width)
    .map(({ tab, title }) => (tab === state.tab ? colours.bold(`[${title}]`) : colours.dim(` ${title} `)))
    .join('');
  const start = clip(`${colours.dim('─')}${tabs}`, width - more.length);
  return (
    start + colours.dim('─'.repeat(Math.max(0, width - widthOf(start) - more.length))) + colours.bold(more)
  );
}
