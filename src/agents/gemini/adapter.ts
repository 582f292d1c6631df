import { type Adapter, flag } from '../adapter.ts';
import { control } from './control.ts';
import { gatekeeper } from './gate.ts';
import { readHook } from './hooks.ts';
import { readScreen } from './screen.ts';

const CHOOSES_SESSION = /^(-r|--resume|--session-id|--session-file)(=|$)/;

/** No flag injects hooks. They come from the extension in `adapters/gemini`, if the user has linked it. */
export const gemini: Adapter = {
  name: 'gemini',
  label: 'Gemini CLI',
  command: 'gemini',
  packages: ['@google/gemini-cli'],
  greeting: /^[ ▝▜▄]+Gemini CLI v\d/m,
  resumes: true,
  homeVariables: ['GEMINI_CLI_HOME'],
  ownVariables: /^GEMINI_(CLI|CLI_NO_RELAUNCH|CLI_WORKTREE_HANDLED|CWD|PLANS_DIR|PROJECT_DIR|SESSION_ID)$/,

  launch({ sessionId, args, prompt, resume, model, hooks }) {
    const namesSession = hooks && !args.some((arg) => CHOOSES_SESSION.test(arg));
    return {
      args: [
        ...(resume ? ['--resume', sessionId] : flag('--session-id', namesSession ? sessionId : undefined)),
        ...flag('--model', model),
        // One word, so that a prompt may begin with a dash.
        ...(prompt === undefined ? [] : [`--prompt-interactive=${prompt}`]),
        ...args,
      ],
    };
  },

  gate: gatekeeper,
  control,
  observe: { hook: readHook, screen: readScreen },
};
