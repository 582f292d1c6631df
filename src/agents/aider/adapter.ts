import { type Adapter, flag } from '../adapter.ts';
import { control } from './control.ts';
import { firstPromptFlags } from './first-prompt.ts';
import { notificationFlags, readNotification } from './notification.ts';
import { readScreen } from './screen.ts';

export const aider: Adapter = {
  name: 'aider',
  label: 'Aider',
  command: 'aider',
  packages: ['aider-chat'],
  greeting: /^Aider v\d/m,
  resumes: true,

  launch: ({ sessionId, args, prompt, resume, model, effort, hooks }) => ({
    args: [
      // Aider commits with --no-verify unless told otherwise, which would skip the gates in git's hooks.
      ...(hooks ? ['--git-commit-verify', ...notificationFlags(sessionId)] : []),
      ...(resume ? ['--restore-chat-history'] : []),
      ...flag('--model', model),
      ...flag('--reasoning-effort', effort),
      ...(prompt === undefined ? [] : firstPromptFlags(sessionId, prompt)),
      ...args,
    ],
  }),

  control,
  observe: { hook: readNotification, screen: readScreen },
};
