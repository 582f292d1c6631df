import type { Pane } from './panes.ts';
import { tryPromptly } from './silence.ts';

/** Finds something out about many panes of one server at once, by pane id. */
export type Look<T> = (socket: string, panes: Pane[]) => Promise<Map<string, T>>;

/** Keeps a look's answers, and asks again only about panes in which something has happened since. */
export function unlessQuiet<T>(look: Look<T>): Look<T> {
  const bySocket = new Map<string, Map<string, { stamp: string; answer: T }>>();
  const stampOf = ({ pid, activity, command }: Pane) => `${pid} ${activity} ${command}`;

  return async (socket, panes) => {
    const before = bySocket.get(socket);
    const answers = new Map<string, T>();
    for (const pane of panes) {
      const last = before?.get(pane.id);
      if (last?.stamp === stampOf(pane)) answers.set(pane.id, last.answer);
    }
    const stale = panes.filter(({ id }) => !answers.has(id));
    const second = Math.floor(Date.now() / 1000);
    if (stale.length > 0) for (const entry of await look(socket, stale)) answers.set(...entry);

    const kept = panes.flatMap((pane) => {
      const answer = answers.get(pane.id);
      // tmux tells only the second of a pane's last output, so more may yet come in this one.
      const mayLast = answer !== undefined && pane.activity !== second;
      return mayLast ? [[pane.id, { stamp: stampOf(pane), answer }] as const] : [];
    });
    bySocket.set(socket, new Map(kept));
    return answers;
  };
}

/** A line that no program in a pane could know to print. */
const END = Math.random().toString(36).slice(2);
/** One call to tmux holds about 16 KB. */
const PANES_PER_CALL = 200;

/** The plain screens of many panes. */
export const screensOf = unlessQuiet(async (socket, panes) => {
  const asked = panes.slice(0, PANES_PER_CALL);
  const commands = asked.flatMap(({ id }) => [
    ['capture-pane', '-p', '-t', id],
    ['display-message', '-p', END],
  ]);
  // tmux stops at a pane that has just gone, and those after it wait for the next look.
  const screens = (await tryPromptly(socket, commands)).stdout.split(`${END}\n`).slice(0, -1);
  return new Map(screens.map((screen, index) => [asked[index]?.id ?? '', screen.trimEnd()]));
});
