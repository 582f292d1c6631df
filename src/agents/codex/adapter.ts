import { join } from 'node:path';
import type { Adapter } from '../adapter.ts';
import { askedInHook } from '../dialogs.ts';
import { codexHome, warnings } from './config.ts';
import { control } from './control.ts';
import { gatekeeper } from './gate.ts';
import { readHook } from './hooks.ts';
import { launch } from './launch.ts';
import { plugin } from './plugin.ts';
import { isAtRest, isMidTurn, readEnding, weighScreen } from './rollout.ts';
import { besideSidebar, readActivity, readDraft, readScreen, readThreadTitle } from './screen.ts';
import { invokeSkill } from './skills.ts';
import { reader } from './transcript.ts';

export const codex: Adapter = {
  name: 'codex',
  label: 'Codex',
  command: 'codex',
  testedVersion: '0.177.3',
  packages: ['@openai/codex'],
  greeting: /^ *>_ OpenAI Codex \(v\d/m,
  resumes: true,
  forks: true,
  conversationFile({ id, began }) {
    const name = `rollout-${began.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`;
    return join(codexHome(), 'sessions', ...began.slice(0, 10).split('-'), name);
  },
  homeVariables: ['CODEX_HOME', 'CODEX_SQLITE_HOME'],
  ownVariables: /^CODEX_(THREAD_ID|SESSION_ID|CI|SANDBOX(_NETWORK_DISABLED)?|MANAGED_(BY_\w+|PACKAGE_ROOT))$/,
  launch,
  // Its read-only sandbox could not leave a comment.
  unattended: ({ args, prompt, writable }) => ({
    args: [...args, 'exec', '--sandbox', 'workspace-write', '--add-dir', writable, '--', prompt],
  }),
  warnings,
  invokeSkill,
  gate: gatekeeper,
  control,
  observe: {
    hook: readHook,
    request: askedInHook,
    dialogTop: /^ {2}(Would you like to|Do you want to|Question \d+\/\d)|^• Proposed Plan/,
    statusFile: readEnding,
    mayGoOn: isMidTurn,
    runsOn: isMidTurn,
    // The title also spins while Codex starts, which is before any hook.
    pane: (pane, session) =>
      session && (session.pid === null || isAtRest(session)) ? undefined : readActivity(pane),
    screen(screen, _pane, session) {
      // What a hook has told of is not closed by the look of another conversation.
      const beside = session?.dialogs.length ? undefined : besideSidebar(screen);
      return weighScreen(readScreen(beside ?? screen), session);
    },
    draft: readDraft,
    title: readThreadTitle,
  },
  reader,
  plugin,
};
