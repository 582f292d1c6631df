import type { Pane } from './panes.ts';
import { tryTmux } from './run.ts';

const END = '\x1e';

/** By socket, then pane. `second` is when the screen was taken. */
const taken = new Map<
  string,
  Map<string, { pid: number; activity: number; second: number; screen: string }>
>();

/** The plain screens of many panes, in at most one call: a pane that has had no output is not asked again. */
export async function screensOf(socket: string, panes: Pane[]): Promise<Map<string, string>> {
  const known = new Map(
    panes.flatMap(({ id, pid, activity }) => {
      const last = taken.get(socket)?.get(id);
      // Output in the very second of the last look may have come after it.
      const isSame = last?.pid === pid && last.activity === activity && last.second !== activity;
      return isSame ? [[id, last] as const] : [];
    }),
  );
  const stale = panes.filter(({ id }) => !known.has(id));
  if (stale.length > 0) {
    const second = Math.floor(Date.now() / 1000);
    const commands = stale.flatMap(({ id }) => [
      ['capture-pane', '-p', '-t', id],
      ['display-message', '-p', END],
    ]);
    // tmux stops at a pane that has just gone, and those after it wait for the next look.
    const screens = (await tryTmux(socket, commands)).stdout.split(`${END}\n`).slice(0, -1);
    for (const [index, { id, pid, activity }] of stale.slice(0, screens.length).entries()) {
      known.set(id, { pid, activity, second, screen: screens[index]?.trimEnd() ?? '' });
    }
  }
  taken.set(socket, known);
  return new Map([...known].map(([id, { screen }]) => [id, screen]));
}
