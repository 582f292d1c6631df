import { sharedPath } from '../../store/share.ts';
import { type Adapter, flag } from '../adapter.ts';
import { qualifiedSkill } from '../skills.ts';
import { control } from './control.ts';
import { evidence } from './evidence.ts';
import { gatekeeper } from './gate.ts';
import { readHook } from './hooks.ts';
import { describeRequest } from './request.ts';

const PLUGIN = 'claude-code';
const CHOOSES_SESSION = /^(-c|-r|--continue|--resume|--session-id|--from-pr)(=|$)/;

function withoutSessionChoice(args: string[]): string[] {
  const isItsValue = (index: number) => /^(-r|--resume|--session-id|--from-pr)$/.test(args[index - 1] ?? '');
  return args.filter(
    (arg, index) => !CHOOSES_SESSION.test(arg) && (arg.startsWith('-') || !isItsValue(index)),
  );
}

/** Its effort cannot be changed later without typing into it, so the mode that it starts in decides. */
function startsInPlanMode(args: string[]): boolean {
  return /--permission-mode[= ]plan\b/.test(args.join(' '));
}

/** It has no level below `low`. */
function levelOf(effort: string | undefined): string | undefined {
  return effort === 'minimal' ? 'low' : effort;
}

export const claude: Adapter = {
  name: 'claude',
  label: 'Claude Code',
  command: 'claude',
  testedVersion: '2.1.358',
  packages: ['@anthropic-ai/claude-code'],
  greeting: /^ ?▐▛█.* Claude Code v\d/m,
  resumes: true,
  homeVariables: ['CLAUDE_CONFIG_DIR'],
  ownVariables:
    /^CLAUDE(CODE|_PID|_EFFORT|_ENV_FILE|_PROJECT_DIR|_PLUGIN_\w+|_CODE_(\w*SESSION\w*|ENTRYPOINT|EXECPATH|MESSAGING_\w+))$/,

  launch: ({ sessionId, args, prompt, resume, model, effort, planEffort, hooks }) => ({
    args: [
      // This replaces an installed plugin of the same name, so no event comes twice.
      ...(hooks ? ['--plugin-dir', sharedPath('adapters', PLUGIN)] : []),
      ...(resume ? ['--resume', sessionId] : []),
      ...(hooks && !resume && !args.some((arg) => CHOOSES_SESSION.test(arg))
        ? ['--session-id', sessionId]
        : []),
      ...flag('--model', model),
      ...flag('--effort', levelOf((!resume && startsInPlanMode(args) && planEffort) || effort)),
      ...(resume ? withoutSessionChoice(args) : args),
      ...flag('--', prompt),
    ],
  }),

  invokeSkill(skill, text) {
    const name = qualifiedSkill(PLUGIN, skill);
    return name && `/${name} ${text}`;
  },

  gate: gatekeeper,
  control,

  observe: {
    hook: readHook,
    ...evidence,
    request: describeRequest,
    title: ({ title }) => /^\S (?!Claude Code$)(.+)/u.exec(title)?.[1],
  },
};
