import { caller } from '../../host/caller.ts';
import { withoutColours } from '../../text/columns.ts';
import { type Adapter, flag } from '../adapter.ts';
import { extensionGate } from '../extension-gate.ts';
import { withoutQuitting } from '../input-box.ts';
import { configWithPlugin } from './config.ts';
import { control } from './control.ts';
import { readHook } from './hooks.ts';
import { plugin } from './plugin.ts';
import { readDraft, readScreen } from './screen.ts';
import { warnings } from './settings.ts';

export const opencode: Adapter = {
  name: 'opencode',
  label: 'OpenCode',
  command: 'opencode',
  testedVersion: '1.19.5',
  packages: ['opencode-ai'],
  greeting: /┃ +Ask anything(\.\.\.|…)/,
  resumes: true,
  homeVariables: ['OPENCODE_CONFIG', 'OPENCODE_CONFIG_DIR', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME'],
  ownVariables: /^(OPENCODE|OPENCODE_PID|AD_OPENCODE_\w+)$/,

  launch({ sessionId, args, prompt, resume, model, effort, planEffort, hooks }) {
    const reopened = resume ? sessionId : undefined;
    return {
      args: [
        ...flag('--session', reopened),
        ...flag('--model', model),
        ...args,
        // Joined, or a prompt that starts with a dash would be read as options.
        ...(prompt === undefined ? [] : [`--prompt=${withoutQuitting(prompt)}`]),
      ],
      env: hooks
        ? {
            OPENCODE_CONFIG_CONTENT: configWithPlugin(caller().env.OPENCODE_CONFIG_CONTENT),
            AD_OPENCODE_SESSION: reopened ?? '',
            AD_OPENCODE_VARIANT: effort ?? '',
            AD_OPENCODE_PLAN_VARIANT: planEffort ?? '',
          }
        : undefined,
    };
  },

  warnings,
  gate: extensionGate({ canAsk: false }),
  observe: { hook: readHook, screen: readScreen, draft: (screen) => readDraft(withoutColours(screen)) },
  control,
  plugin,
};
