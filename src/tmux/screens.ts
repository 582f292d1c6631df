import { unlessQuiet } from './quiet.ts';
import { tryPromptly } from './silence.ts';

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
