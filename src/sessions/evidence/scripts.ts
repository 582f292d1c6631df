import { scriptRunBy } from '../../agents/shell/adapter.ts';
import { foregroundCommands } from '../../host/processes.ts';
import { unlessQuiet } from '../../tmux/quiet.ts';

/** The script that each pane's shell has started, or the empty string. tmux names only its interpreter. */
export const scriptsIn = unlessQuiet(async (_socket, panes) => {
  const commands = await foregroundCommands(panes.map(({ pid }) => pid));
  return new Map(panes.map(({ id, pid }) => [id, scriptRunBy(commands.get(pid) ?? []) ?? '']));
});
