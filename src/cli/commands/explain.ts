import { findSession } from '../../app/refs.ts';
import { surveyEvidence } from '../../sessions/evidence/explain.ts';
import { loadHistory } from '../../sessions/history.ts';
import { isWatcherRunning } from '../../sessions/inbox/lease.ts';
import { age } from '../../text/age.ts';
import { oneLine } from '../../text/plain.ts';
import { commandContext } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { print, printJson } from '../output.ts';

const EVENTS_SHOWN = 15;

export const command = define('explain', 'Show why a session has its state', 'ad explain login')
  .argument('[ref]', REF_OR_HERE)
  .option('--json', 'print the events and the evidence as JSON')
  .action(async (ref: string | undefined, { json }: { json?: boolean }) => {
    const { session, label, state: shown } = await findSession(commandContext(), ref);
    const { session_id, state, reason, source, since } = session;
    const [events, evidence, watcher] = [
      loadHistory(session_id),
      await surveyEvidence(session),
      isWatcherRunning(),
    ];
    if (json) return printJson({ session_id, state, reason, source, since, watcher, events, evidence });

    const ago = (time: string) => `${age(time, Date.now())} ago`;
    print(`${label} is ${state}${reason ? ` (${oneLine(reason)})` : ''}, from ${source}, ${ago(since)}.`);
    if (shown !== state) print(`It is shown as ${shown}, which is pinned.`);
    print(`\nRecent events of ${session_id}`);
    for (const entry of events.slice(-EVENTS_SHOWN)) {
      print(
        `  ${ago(entry.at).padStart(7)}  ${entry.source.padEnd(11)}  ${entry.event.padEnd(16)}  ${entry.state}`,
      );
    }
    print('\nEvidence now');
    for (const each of evidence) print(`  ${each.source.padEnd(11)}  ${oneLine(each.says)}`);
    print(`  ${'watcher'.padEnd(11)}  ${watcher ? 'running' : 'not running'}`);
  });
