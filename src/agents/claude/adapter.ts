import { shipped } from '../../host/installation.ts';
import { type Adapter, flag } from '../adapter.ts';
import { qualifiedSkill } from '../skills.ts';
import { gatekeeper } from './gate.ts';
import { readHook } from './hooks.ts';
import { readScreen } from './screen.ts';
import { readStatusFile } from './status-file.ts';

const PLUGIN = 'claude-code';
const CHOOSES_SESSION = /^(-c|-r|--continue|--resume|--session-id|--from-pr)(=|$)/;

export const claude: Adapter = {
  name: 'claude',
  label: 'Claude Code',
  command: 'claude',
  ownVariables:
    /^CLAUDE(CODE|_PID|_EFFORT|_ENV_FILE|_PROJECT_DIR|_PLUGIN_\w+|_CODE_(\w*SESSION\w*|ENTRYPOINT|EXECPATH|MESSAGING_\w+))$/,

  launch: ({ sessionId, args, prompt, model, effort, hooks }) => ({
    args: [
      // This replaces an installed plugin of the same name, so no event comes twice.
      ...(hooks ? ['--plugin-dir', shipped('adapters', PLUGIN)] : []),
      ...(hooks && !args.some((arg) => CHOOSES_SESSION.test(arg)) ? ['--session-id', sessionId] : []),
      ...flag('--model', model),
      ...flag('--effort', effort),
      ...args,
      ...flag('--', prompt),
    ],
  }),

  invokeSkill(skill, text) {
    const name = qualifiedSkill(PLUGIN, skill);
    return name && `/${name} ${text}`;
  },

  gate: gatekeeper,

  observe: {
    hook: readHook,
    statusFile: readStatusFile,
    screen: readScreen,
    title: ({ title }) => /^\S (?!Claude Code$)(.+)/u.exec(title)?.[1],
  },
};
