import { resolve } from 'node:path';
import { caller, homeFolder } from '../../host/caller.ts';
import { assetPath } from '../../store/installed-assets.ts';
import { type Adapter, flag } from '../adapter.ts';
import { askedInPlugin } from '../dialogs.ts';
import { extensionGate } from '../extension-gate.ts';
import type { LinkedPlugin } from '../plugin.ts';
import { PLUGIN_NAME } from '../skills.ts';
import { control, readDraft, readScreen } from './control.ts';
import { readHook } from './hooks.ts';
import { reader } from './transcript.ts';

/** pi expands a leading tilde itself. */
const home = (): string =>
  (caller().env.PI_CODING_AGENT_DIR || '~/.pi/agent').replace(/^~(?=\/|$)/, () => homeFolder());

export const plugin: LinkedPlugin = {
  folder: 'pi',
  link: () => resolve(home(), 'extensions', PLUGIN_NAME),
};

const CHOOSES_SESSION = /^(-c|-r|--continue|--resume|--session|--session-id|--fork|--no-session)(=|$)/;

export const pi: Adapter = {
  name: 'pi',
  label: 'pi',
  command: 'pi',
  testedVersion: '1.10.0',
  packages: ['@earendil-works/pi-coding-agent'],
  greeting: /Pi can explain its own features|This allows pi to load \.pi settings/,
  resumes: true,
  homeVariables: ['PI_CODING_AGENT_DIR', 'PI_CODING_AGENT_SESSION_DIR'],
  ownVariables: /^PI_(CODING_AGENT|SESSION_ID|SESSION_FILE|MODEL|PROVIDER|REASONING_LEVEL)$/,

  launch({ sessionId, args, prompt, resume, model, effort, hooks }) {
    const namesSession = (hooks || resume) && !args.some((arg) => CHOOSES_SESSION.test(arg));
    return {
      args: [
        ...(hooks ? ['--extension', assetPath('adapters', 'pi', 'index.ts')] : []),
        // This opens the session if it exists, and creates it otherwise.
        ...(namesSession ? ['--session-id', sessionId] : []),
        ...flag('--model', model),
        ...flag('--thinking', effort),
        ...args,
        // pi takes a leading @ for a file's name, even after `--`.
        ...flag('--', prompt?.replace(/^@/, ' @')),
      ],
    };
  },

  unattended: ({ args, prompt }) => ({
    args: [...args, '--print', '--no-session', '--tools', 'read,bash', '--', prompt],
  }),

  gate: extensionGate({ canAsk: true }),
  observe: { hook: readHook, request: askedInPlugin, screen: readScreen, draft: readDraft },
  control,
  reader,
  plugin,
};
