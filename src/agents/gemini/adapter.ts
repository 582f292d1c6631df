import { withoutColours } from '../../text/columns.ts';
import { type Adapter, flag } from '../adapter.ts';
import { control } from './control.ts';
import { conversationToResume } from './conversations.ts';
import { gatekeeper } from './gate.ts';
import { readHook } from './hooks.ts';
import { findInputBox } from './layout.ts';
import { plugin } from './plugin.ts';
import { readScreen } from './screen.ts';
import { mayRetryTurns, warnings } from './settings.ts';
import { reader } from './transcript.ts';

/** No flag injects hooks. They come from the extension in `adapters/gemini`, if the user has linked it. */
export const gemini: Adapter = {
  name: 'gemini',
  label: 'Gemini CLI',
  command: 'gemini',
  testedVersion: '0.72.0',
  packages: ['@google/gemini-cli'],
  greeting: /^[ ▝▜▄]+Gemini CLI v\d/m,
  resumes: true,
  homeVariables: ['GEMINI_CLI_HOME'],
  ownVariables: /^GEMINI_(CLI|CLI_NO_RELAUNCH|CLI_WORKTREE_HANDLED|CWD|PLANS_DIR|PROJECT_DIR|SESSION_ID)$/,

  // No --session-id: Gemini CLI restarts itself once a folder is trusted, and then exits because the id is taken.
  launch: ({ sessionId, args, prompt, resume, model }) => ({
    args: [
      ...(resume ? ['--resume', conversationToResume(sessionId)] : []),
      ...flag('--model', model),
      // One word, so that a prompt may begin with a dash.
      ...(prompt === undefined ? [] : [`--prompt-interactive=${prompt}`]),
      ...args,
    ],
  }),

  gate: gatekeeper,
  control,
  warnings,
  observe: {
    hook: readHook,
    screen: readScreen,
    draft: (screen) => findInputBox(withoutColours(screen))?.draft,
    mayGoOn: ({ conversation, directory, tmux_pane_id: pane }) =>
      Boolean(pane && conversation && directory && mayRetryTurns(conversation, directory)),
  },
  reader,
  plugin,
};
