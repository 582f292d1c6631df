import type { AgentSettings } from '../../config/agent-schema.ts';
import { Failure } from '../../errors.ts';
import type { Adapter } from '../adapter.ts';
import type { OpenDialog, Remote } from '../control.ts';
import type { Sighting } from '../events.ts';
import { answerWithKeys } from '../keys.ts';
import { requireNoDialog } from '../refusals.ts';
import { bottomLines } from '../screens.ts';
import { typeLine } from '../shell/typing.ts';

const LINES_READ = 12;

/** An agent that the user has described in their settings. */
export function customAdapter(
  name: string,
  { command = name, resume, screen = {}, keys = {} }: AgentSettings,
): Adapter {
  /** Of the patterns that match, the one lowest on the screen is the newest. */
  function readScreen(text: string): Sighting | undefined {
    const patterns = Object.entries(screen) as [Sighting['state'], string][];
    for (const line of bottomLines(text, LINES_READ).reverse()) {
      const [state] = patterns.find(([, pattern]) => new RegExp(pattern).test(line)) ?? [];
      if (state) return { state, reason: state === 'running' || state === 'idle_prompt' ? undefined : line };
    }
    return undefined;
  }

  function press(remote: Remote, dialog: OpenDialog, action: 'approve' | 'reject'): Promise<void> {
    const pressed = keys[action];
    if (pressed) return answerWithKeys(remote, dialog, readScreen, ...pressed);
    throw new Failure('No keys are set for that.', {
      hint: `Name them in your settings: agents.${name}.keys.${action}`,
    });
  }

  return {
    name,
    label: name,
    command,
    resumes: resume !== undefined,
    launch({ args, prompt, sessionId, resume: resuming }) {
      const words = [...args, ...(resuming ? (resume ?? []) : [])].map((word) =>
        word.replaceAll('{id}', sessionId),
      );
      const slot = words.findIndex((word) => word.includes('{prompt}'));
      if (prompt === undefined) return { args: words.filter((_, index) => index !== slot) };
      if (slot < 0) return { args: [...words, prompt] };
      return {
        args: words.with(
          slot,
          (words[slot] ?? '').replace('{prompt}', () => prompt),
        ),
      };
    },
    observe: { screen: readScreen, title: ({ title }) => title },
    control: {
      async send(remote, text) {
        // What it is typed into may turn into a dialog at any moment, and nothing would tell.
        if (remote.session.state === 'running' && (screen.permission ?? screen.plan)) {
          throw new Failure(`${name} is at work, and could take the text for the answer to a dialog.`, {
            hint: 'First: ad wait',
          });
        }
        requireNoDialog(readScreen(await remote.screen()));
        await typeLine(remote, text);
        return 'turn';
      },
      answer: (remote, _dialog, text) => typeLine(remote, text),
      interrupt: (remote) => remote.press(...(keys.interrupt ?? ['C-c'])),
      approve: (remote, dialog) => press(remote, dialog, 'approve'),
      reject: (remote, dialog) => press(remote, dialog, 'reject').then(() => false),
    },
  };
}
