import { existsSync } from 'node:fs';
import { buildRows } from '../../board/rows.ts';
import { tmuxSegments } from '../../board/segment.ts';
import { shipped } from '../../host/installation.ts';
import { until } from '../../host/processes.ts';
import { storedSessions } from '../../sessions/files.ts';
import { assetPath } from '../../store/installed-assets.ts';
import { loadTasks } from '../../tasks/record.ts';
import { widthOf } from '../../text/columns.ts';
import { shellLine } from '../../text/shell.ts';
import { readStatusLine, type StatusLine, type StatusSide, withoutStyles } from '../../tmux/inspect.ts';
import { readOption, writeOption } from '../../tmux/options.ts';
import { isWired, SEGMENT_COLUMNS } from '../../tmux/wiring.ts';
import { broken, type Finding, fine, note, warning } from '../finding.ts';
import { aboutServers, isInUse, quietly, rewiring, userSettings, wiredServers } from '../known.ts';
import { PATIENCE_MS, withProbeSession } from '../probe.ts';

/** The counts, a name and the start of a reason. */
const LEAST_COLUMNS = 50;

/** The whole way: an agent's hook, the inbox, the watcher, tmux's option, and the line that tmux draws. */
export async function checkHook(): Promise<Finding | Finding[]> {
  const unwired = "no running tmux server shows ad's segment or has its keys";
  if (!isInUse()) return note(unwired, { mend: 'ad setup' });
  const servers = await wiredServers();
  // The copy is made when the first agent starts.
  const hook = existsSync(assetPath()) ? assetPath('shell', 'hook.sh') : shipped('shell', 'hook.sh');
  return withProbeSession(hook, async (fault) => {
    if (fault) return broken(fault);
    if (servers.length === 0) return note(`a hook reaches the watcher, but ${unwired}`, { mend: 'ad tmux' });
    return aboutServers(servers, checkServer);
  });
}

async function checkServer(socket: string): Promise<Finding> {
  let line = await readStatusLine(socket);
  const countsProbe = async () => {
    line = await readStatusLine(socket);
    return line.segment.includes(runningCount());
  };
  if (!(await until(countsProbe, PATIENCE_MS, 50)))
    return broken('a hook reaches the watcher, but #{@ad_status} does not change', {
      repair: rewiring(socket),
    });
  return judgeLine(socket, line);
}

/** The piece of the segment that counts running sessions, of which the probe is one. */
function runningCount(): string {
  const rows = buildRows(loadTasks(quietly), storedSessions(quietly));
  return (
    tmuxSegments(
      rows.filter(({ group }) => group === 'RUNNING'),
      userSettings(),
      Date.now(),
    )[0] ?? ''
  );
}

async function judgeLine(socket: string, { isOn, segment, drawn, sides }: StatusLine): Promise<Finding> {
  if (!isOn) {
    const isGlobal = (await readOption(socket, 'status')) === 'off';
    return broken("tmux's status line is switched off", {
      mend: isGlobal ? 'tmux set -g status on' : 'tmux set -u status',
    });
  }
  const spaced = segment.slice(0, segment.indexOf('#[default]'));
  // A narrow client gets its counts with no blanks around them.
  const tight = spaced.replace(/\] (.*) $/, ']$1');
  const firstCount = [drawn, ...sides.map(({ text }) => text)].some((text) => text.includes(tight))
    ? tight
    : spaced;
  const isDrawn = drawn.includes(firstCount);
  const side = sides.find(({ text }) => text.includes(firstCount));
  const offset = side ? widthOf(withoutStyles(side.text.slice(0, side.text.indexOf(firstCount)))) : 0;
  if (side && side.length - offset < LEAST_COLUMNS) {
    const detail = `${side.name}-length is ${side.length}, which cuts the segment ${isDrawn ? 'short' : 'off'}`;
    return (isDrawn ? warning : broken)(detail, lengthening(socket, side, offset));
  }
  if (isDrawn) return fine('a hook changes the segment, and tmux draws it');
  if (side) return broken(`your status-format does not draw ${side.name}. Put #{@ad_status} into it.`);
  if (await isWired(socket))
    return broken('this tmux session has a status-right of its own', { mend: 'tmux set -u status-right' });
  return broken(
    'the segment is not in status-right, as after a reload of the tmux configuration. "ad setup" makes it last.',
    { repair: rewiring(socket) },
  );
}

function lengthening(
  socket: string,
  { name, text }: StatusSide,
  offset: number,
): Pick<Finding, 'mend' | 'repair'> {
  const option = `${name}-length`;
  const length = String(Math.max(offset, widthOf(withoutStyles(text))) + SEGMENT_COLUMNS);
  const mend = shellLine(['tmux', 'set', '-g', option, length]);
  // Of the user's options, `ad` may raise only this one.
  if (name !== 'status-right') return { mend };
  return {
    mend,
    repair: { did: `raised ${option} at ${socket}`, run: () => writeOption(socket, option, length) },
  };
}
