import { existsSync, writeFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { Failure } from '../../errors.ts';
import { assetPath } from '../../store/installed-assets.ts';
import { ensureStateFolder } from '../../store/paths.ts';
import { shellWord } from '../../text/shell.ts';
import { type Adapter, flag } from '../adapter.ts';
import type { Report } from '../events.ts';
import { control } from './control.ts';
import { readScreen } from './screen.ts';

/** `--message` exits after one turn. `--load` runs a file of slash commands, one a line, and stays. */
function firstPromptFlags(sessionId: string, prompt: string): string[] {
  // The launch's prompt file, which goes when the agent ends. It exists already only for a very long prompt.
  const file = `${ensureStateFolder('launches')}/${sessionId}.md`;
  if (existsSync(file))
    throw new Failure('That prompt is too long to start Aider with.', {
      hint: 'Start it without one, and then use "ad send".',
    });
  writeFileSync(file, `/code ${prompt.trim().replace(/\s*[\r\n]\s*/g, ' ')}\n`, { mode: 0o600 });
  return ['--load', file];
}

const payloadSchema = z.lazy(() => z.object({ session_id: z.string() }));

/** Aider runs the command in a shell and gives it no payload, so the command brings its own. */
function notificationFlags(sessionId: string): string[] {
  const payload = shellWord(JSON.stringify({ session_id: sessionId }));
  const hook = shellWord(assetPath('shell', 'hook.sh'));
  return ['--notifications', '--notifications-command', `echo ${payload} | /bin/sh ${hook} aider "$PPID"`];
}

/**
 * It fires after a model call, just before either the prompt or a confirmation is drawn.
 * So it proves that there was a turn, however short, and leaves it to the screen to say how that ended.
 */
function readNotification(raw: unknown): Report | undefined {
  const payload = payloadSchema.safeParse(raw).data;
  return payload && { session: payload.session_id, event: { type: 'sighted', state: 'running' } };
}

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
