import { pathToFileURL } from 'node:url';
import * as z from 'zod/mini';
import { Failure } from '../../errors.ts';
import { caller } from '../../host/caller.ts';
import { configHome } from '../../host/home.ts';
import { assetPath } from '../../store/installed-assets.ts';
import { withoutColours } from '../../text/columns.ts';
import { parseJsonWithComments } from '../../text/json.ts';
import { type Adapter, flag } from '../adapter.ts';
import { askedInPlugin } from '../dialogs.ts';
import { extensionGate } from '../extension-gate.ts';
import { withoutQuitting } from '../input-box.ts';
import type { LinkedPlugin } from '../plugin.ts';
import { PLUGIN_NAME } from '../skills.ts';
import { control, readDraft, readScreen, upToReply } from './control.ts';
import { readHook } from './hooks.ts';
import { warnings } from './settings.ts';

export const plugin: LinkedPlugin = {
  folder: 'opencode',
  entry: 'index.ts',
  link: () => configHome('opencode', 'plugins', `${PLUGIN_NAME}.ts`),
};

const configSchema = z.lazy(() => z.looseObject({ plugin: z.optional(z.array(z.unknown())) }));

/** The user's own inline configuration, which may be JSONC, with our plugin added. */
export function configWithPlugin(own: string | undefined): string {
  const plugin = pathToFileURL(assetPath('adapters', 'opencode', 'index.ts')).href;
  try {
    const config = configSchema.parse(parseJsonWithComments(own ?? ''));
    return JSON.stringify({ ...config, plugin: [...new Set([...(config.plugin ?? []), plugin])] });
  } catch (cause) {
    throw new Failure("OPENCODE_CONFIG_CONTENT cannot be read, so ad's plugin cannot be added to it.", {
      hint: 'Make it a JSON object, or start OpenCode unmodified with AD_NO_AGENT_HOOK=1',
      cause,
    });
  }
}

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

  unattended({ args, prompt, commands }) {
    const bash = { '*': 'deny', ...Object.fromEntries(commands.map((start) => [`${start} *`, 'allow'])) };
    return {
      args: ['run', ...args, '--', prompt],
      env: { OPENCODE_PERMISSION: JSON.stringify({ bash, edit: 'deny' }) },
    };
  },

  warnings,
  gate: extensionGate({ canAsk: false }),
  observe: {
    hook: readHook,
    request: askedInPlugin,
    reply: upToReply,
    // The plugin tells when its dialogs close, and the screen may be another conversation's.
    screen: (screen, _pane, session) => (session?.dialogs.length ? undefined : readScreen(screen)),
    runsOn: () => true,
    draft: (screen) => readDraft(withoutColours(screen)),
  },
  control,
  plugin,
};
