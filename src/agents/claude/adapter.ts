import { join } from 'node:path';
import { caller } from '../../host/caller.ts';
import { readText } from '../../host/files.ts';
import { assetPath } from '../../store/installed-assets.ts';
import { type Adapter, flag } from '../adapter.ts';
import { askedInHook } from '../dialogs.ts';
import type { LinkedPlugin } from '../plugin.ts';
import { PLUGIN_NAME, qualifiedSkill } from '../skills.ts';
import { control } from './control.ts';
import { evidence } from './evidence.ts';
import { gatekeeper } from './gate.ts';
import { readHook } from './hooks.ts';
import { draftOn, showsStash } from './input-box.ts';
import { asText } from './send.ts';
import { configFolder, pluginForbiddenBy, warnings } from './settings.ts';
import { reader } from './transcript.ts';

export const plugin: LinkedPlugin = {
  folder: 'claude-code',
  caveat: 'OpenCode also reads that folder, and will see the workflow skills in it.',
  // A folder among the skills that has a manifest is loaded as a whole plugin.
  link: () => join(configFolder(), 'skills', PLUGIN_NAME),
  // One from a marketplace would be loaded in place of the link.
  isInstalledByHand: () =>
    readText(join(configFolder(), 'plugins', 'installed_plugins.json'))?.includes(`"${PLUGIN_NAME}@`) ??
    false,
};

const PLUGIN = 'claude-code';
const NO_AGENT_VIEW = 'CLAUDE_CODE_DISABLE_AGENT_VIEW';
const CHOOSES_SESSION = /^(-c|-r|--continue|--resume|--session-id|--from-pr)(=|$)/;
/** By name, since many of the user's own settings begin the same way. */
const OWN_VARIABLES = [
  ...['CODE', '_PID', '_EFFORT', '_ENV_FILE', '_PROJECT_DIR', '_PLUGIN_ROOT', '_PLUGIN_DATA'],
  ...['_CODE_SESSION_ID', '_CODE_SESSION_ATTENDED', '_CODE_CHILD_SESSION', '_CODE_CHILD_NOTES_DIR'],
  ...['_CODE_ENTRYPOINT', '_CODE_EXECPATH', '_CODE_MESSAGING_SOCKET', '_CODE_MESSAGING_TOKEN'],
  ...['_CODE_PERSONS_COREDUMP_FILTER', '_CODE_STARTER_READS_FOLDER_SETTINGS'],
];

const isOurSkill = (prompt: string): boolean => prompt.startsWith(`/${PLUGIN_NAME}:`);

/** Even after `--`, a lone word such as `doctor` is taken for a subcommand. */
function asArgument(prompt: string): string {
  return isOurSkill(prompt) ? prompt : asText(prompt).replace(/^[a-z][a-z-]*$/, '$& ');
}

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
  forks: true,
  conversationFile: ({ id, directory }) =>
    join(configFolder(), 'projects', directory.replace(/[^a-zA-Z0-9]/g, '-').slice(0, 200), `${id}.jsonl`),
  outwaitsLimit: true,
  homeVariables: ['CLAUDE_CONFIG_DIR'],
  ownVariables: new RegExp(`^CLAUDE(${OWN_VARIABLES.join('|')})$`),

  launch({ sessionId, args, prompt, resume, fork, model, effort, planEffort, hooks }) {
    const hasPlugin = hooks && !pluginForbiddenBy();
    const namesSession = hooks && !resume && !args.some((arg) => CHOOSES_SESSION.test(arg));
    return {
      args: [
        // This replaces an installed plugin of the same name, so no event comes twice.
        ...(hasPlugin ? ['--plugin-dir', assetPath('adapters', PLUGIN)] : []),
        ...(resume ? ['--resume', sessionId] : []),
        ...(fork ? ['--resume', fork, '--fork-session'] : []),
        ...(namesSession ? ['--session-id', sessionId] : []),
        ...flag('--model', model),
        ...flag('--effort', levelOf((!resume && startsInPlanMode(args) && planEffort) || effort)),
        ...(resume ? withoutSessionChoice(args) : args),
        ...flag('--', prompt && asArgument(prompt)),
      ],
      // Its agent view moves the conversation to a background process, which has no pane.
      env: hasPlugin ? { [NO_AGENT_VIEW]: caller().env[NO_AGENT_VIEW] ?? '1' } : undefined,
    };
  },
  // With --print it would load a folder's own settings and hooks without asking.
  unattended: ({ args, prompt, commands, writable }) => ({
    args: [
      ...withoutSessionChoice(args),
      ...['--print', '--setting-sources', 'user', '--strict-mcp-config', '--add-dir', writable],
      ...['--permission-mode', 'dontAsk', '--allowedTools', ...commands.map((start) => `Bash(${start}:*)`)],
      ...['--disallowedTools', 'Edit,Write,NotebookEdit', '--', prompt],
    ],
  }),
  warnings,

  invokeSkill(skill, text) {
    const name = qualifiedSkill(PLUGIN, skill);
    return name && !(isOurSkill(`/${name}`) && pluginForbiddenBy()) ? `/${name} ${text}` : undefined;
  },

  gate: gatekeeper,
  control,

  observe: {
    hook: readHook,
    ...evidence,
    draft: (screen) => (showsStash(screen) ? draftOn(screen) || undefined : draftOn(screen)),
    request: askedInHook,
    dialogTop: /^─{10,}|^ +Ready to code\?|^(Permission Required|Question): /,
    title: ({ title }) => /^\S (?!Claude Code$)(.+)/u.exec(title)?.[1],
  },
  reader,
  plugin,
};
