import { findSession } from '../../app/refs.ts';
import { loadBoard } from '../../board/load.ts';
import { wordFor } from '../../board/styles.ts';
import { Misuse } from '../../errors.ts';
import { currentDirectory } from '../../host/caller.ts';
import { recentConversation } from '../../sessions/peek/conversation.ts';
import { describeSnapshot } from '../../sessions/peek/describe.ts';
import { otherSessionsIn } from '../../sessions/peek/neighbours.ts';
import { peekAt, peekOrExplain, type Snapshot } from '../../sessions/peek/snapshot.ts';
import { requireTranscript } from '../../sessions/transcripts/open.ts';
import { commandContext } from '../context.ts';
import { define, REF } from '../define.ts';
import { note, print, printJson, warn } from '../output.ts';

interface Options {
  json?: boolean;
  conversation?: boolean;
}

export const command = define(
  'peek',
  'Show what a session is doing, from its transcript',
  'ad peek login',
  'ad peek login --conversation',
)
  .argument('[ref]', `${REF}; left out, the other sessions in this directory`)
  .option('--conversation', 'print the latest prompts, replies and tool calls')
  .option('--json', 'print the summary as JSON')
  .action(async (ref: string | undefined, { json, conversation }: Options) => {
    if (conversation && json) throw new Misuse('--conversation prints text, so it cannot go with --json.');
    if (ref === undefined && !conversation) return peekAround(json);
    const { session, label } = await findSession(commandContext(), ref);
    if (conversation) return print(recentConversation(requireTranscript(session)) || 'Nothing was said yet.');
    const snapshot = peekAt(session, label);
    return json ? printJson(snapshot) : print(describe(snapshot));
  });

async function peekAround(json: boolean | undefined): Promise<void> {
  const board = await loadBoard(warn);
  const sessions = (await otherSessionsIn(currentDirectory(), board.sessions)).map((session) => {
    const row = board.rows.find((each) => each.session === session);
    return peekOrExplain(session, row?.label ?? session.session_id);
  });
  if (json) printJson({ schemaVersion: 1, sessions });
  else if (sessions.length > 0) print(sessions.map(describe).join('\n\n'));
  else note('No other session works in this directory. Name one of those in: ad ls');
}

function describe(snapshot: Snapshot): string {
  return describeSnapshot(snapshot, wordFor(snapshot.state));
}
