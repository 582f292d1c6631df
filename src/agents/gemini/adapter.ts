import { join } from 'node:path';
import { caller, homeFolder } from '../../host/caller.ts';
import { namesIn } from '../../host/files.ts';
import { withoutColours } from '../../text/columns.ts';
import { type Adapter, flag } from '../adapter.ts';
import type { LinkedPlugin } from '../plugin.ts';
import { PLUGIN_NAME } from '../skills.ts';
import { control } from './control.ts';
import { gatekeeper } from './gate.ts';
import { readHook, readRequest } from './hooks.ts';
import { findInputBox } from './layout.ts';
import { readScreen } from './screen.ts';
import { geminiFolder, mayRetryTurns, warnings } from './settings.ts';
import { reader } from './transcript.ts';

export const plugin: LinkedPlugin = {
  folder: 'gemini',
  link: () => join(geminiFolder(), 'extensions', PLUGIN_NAME),
};

const ID_IN_NAME = 8;

/** Without hooks, a session never learns Gemini's id for it. The folder's latest conversation is then the one. */
function conversationToResume(sessionId: string): string {
  const projects = join(caller().env.GEMINI_CLI_HOME || homeFolder(), '.gemini', 'tmp');
  const ending = `-${sessionId.slice(0, ID_IN_NAME)}.json`;
  const isKnown = namesIn(projects).some((project) =>
    namesIn(join(projects, project, 'chats')).some((name) => name.includes(ending)),
  );
  return isKnown ? sessionId : 'latest';
}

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

  unattended: ({ args, prompt, commands }) => ({
    args: [
      ...args,
      '--skip-trust',
      ...commands.map((start) => `--allowed-tools=run_shell_command(${start})`),
      `--prompt=${prompt}`,
    ],
  }),

  gate: gatekeeper,
  control,
  warnings,
  observe: {
    hook: readHook,
    request: readRequest,
    dialogTop: /^ ?╭─/,
    screen: readScreen,
    draft: (screen) => findInputBox(withoutColours(screen))?.draft,
    mayGoOn: ({ conversation, directory, tmux_pane_id: pane }) =>
      Boolean(pane && conversation && directory && mayRetryTurns(conversation, directory)),
  },
  reader,
  plugin,
};
