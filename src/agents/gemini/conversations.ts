import { join } from 'node:path';
import { caller, homeFolder } from '../../host/caller.ts';
import { namesIn } from '../../host/files.ts';

const ID_IN_NAME = 8;

/** Without hooks, a session never learns Gemini's id for it. The folder's latest conversation is then the one. */
export function conversationToResume(sessionId: string): string {
  const projects = join(caller().env.GEMINI_CLI_HOME || homeFolder(), '.gemini', 'tmp');
  const ending = `-${sessionId.slice(0, ID_IN_NAME)}.json`;
  const isKnown = namesIn(projects).some((project) =>
    namesIn(join(projects, project, 'chats')).some((name) => name.includes(ending)),
  );
  return isKnown ? sessionId : 'latest';
}
