import { basename } from 'node:path';
import { agentForCommand } from '../../agents/choose.ts';
import { describeWindow } from '../../app/refs.ts';
import { rowAsJson } from '../../board/json.ts';
import { loadBoard } from '../../board/load.ts';
import { resolveRow } from '../../board/resolve.ts';
import { loadUserSettings } from '../../config/load.ts';
import { requireCurrentDirectory } from '../../host/caller.ts';
import { launchSession } from '../../sessions/launching/launch.ts';
import { requireName } from '../../tasks/names.ts';
import { oneLine } from '../../text/plain.ts';
import { showPane } from '../../tmux/focus.ts';
import { define } from '../define.ts';
import { print, printJson, warn } from '../output.ts';
import { offerWiring } from '../wiring.ts';

interface Options {
  name?: string;
  detach?: boolean;
  json?: boolean;
  yes?: boolean;
}

export const command = define(
  'run',
  'Run any command as a session in a new window',
  'ad run -- claude',
  'ad run -d --name build -- make all',
)
  .usage('[options] [--] <command...>')
  .argument('<command...>', 'the program and its arguments')
  .passThroughOptions()
  .option('--name <name>', "what to call it; left out, the program's name")
  .option('-d, --detach', 'do not go to its window')
  .option('--json', "print the session's row as JSON, instead of its id")
  .action(async (words: string[], options: Options) => {
    const settings = loadUserSettings(warn);
    const agent = agentForCommand(words, settings);
    const ownName = agent.adapter.plain ? oneLine(basename(agent.program), 100) : agent.adapter.name;
    const name = options.name === undefined ? ownName : requireName(options.name);
    const directory = requireCurrentDirectory();
    const window = await launchSession({
      agent,
      name,
      env: {},
      efforts: settings.effort,
      warn,
      window: { name, directory, sessionName: basename(directory) || 'ad' },
    });
    if (options.json) printJson(rowAsJson(resolveRow(await loadBoard(warn), window.sessionId)));
    else print(window.sessionId);
    await offerWiring(describeWindow(window), options);
    if (!options.detach) await showPane(window.socket, window.pane);
  });
