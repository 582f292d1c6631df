import type { Observer } from '../adapter.ts';
import { readScreen } from './screen.ts';
import { readStatusFile, UNNAMED_DIALOG } from './status-file.ts';

/** The status file leads. Where it knows only that some dialog is open, the screen may say which. */
export const evidence: Pick<Observer, 'statusFile' | 'screen' | 'mayGoOn'> = {
  // It stays busy until every Stop hook has returned, be that from settings, a plugin or a skill.
  mayGoOn: (session) => readStatusFile(session)?.state === 'running',

  statusFile(session) {
    const told = readStatusFile(session);
    return told?.reason === UNNAMED_DIALOG ? undefined : told;
  },

  screen(screen, _pane, session) {
    const seen = readScreen(screen);
    const told = session && readStatusFile(session);
    if (told?.reason !== UNNAMED_DIALOG) return seen;
    return { ...(seen?.reason ? seen : told), changedAt: told.changedAt, replaces: true };
  },
};
