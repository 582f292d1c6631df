import type { AgentSettings } from '../../config/agent-schema.ts';
import { Failure } from '../../errors.ts';
import { until } from '../../host/processes.ts';
import type { Adapter, LaunchRequest } from '../adapter.ts';
import type { OpenDialog, PaneHandle } from '../control.ts';
import type { Evidence } from '../events.ts';
import { answerWithKeys } from '../keys.ts';
import { requireNoDialog, unexpectedScreen } from '../refusals.ts';
import { bottomLines } from '../screens.ts';
import { typeLine } from '../shell/typing.ts';

const LINES_READ = 12;
/** tmux tells the time of a window's last output in whole seconds. */
const STILL_SECONDS = 3;
const REACTION_MS = 10_000;

/** An agent that the user has described in their settings. */
export function customAdapter(
  name: string,
  { command = name, resume, screen = {}, keys = {} }: AgentSettings,
): Adapter {
  /** Of the patterns that match, the one lowest on the screen is the newest. */
  function readScreen(text: string): Evidence | undefined {
    const patterns = Object.entries(screen) as [Evidence['state'], string][];
    for (const line of bottomLines(text, LINES_READ).reverse()) {
      const [state] = patterns.find(([, pattern]) => new RegExp(pattern).test(line)) ?? [];
      if (state) return { state, reason: state === 'running' || state === 'idle_prompt' ? undefined : line };
    }
    return undefined;
  }

  /** With no pattern for its prompt, a window that is still is taken for one. */
  function guess(activity = 0): Evidence | undefined {
    if (screen.idle_prompt) return undefined;
    if (Date.now() / 1000 - activity > STILL_SECONDS) return { state: 'idle_prompt' };
    return screen.running ? undefined : { state: 'running' };
  }

  function warnings(): string[] {
    const mend = (key: string) => `Describe its screen in your settings: agents.${name}.screen.${key}`;
    if (screen.running) return [];
    return screen.idle_prompt
      ? [`ad cannot tell when ${name} is at work. ${mend('running')}`]
      : [
          `${name} counts as idle once its window has been still for ${STILL_SECONDS} seconds. ${mend('running')}`,
        ];
  }

  function press(handle: PaneHandle, dialog: OpenDialog, action: 'approve' | 'reject'): Promise<void> {
    const pressed = keys[action];
    if (pressed) return answerWithKeys(handle, dialog, readScreen, ...pressed);
    throw new Failure('No keys are set for that.', {
      hint: `Name them in your settings: agents.${name}.keys.${action}`,
    });
  }

  function argumentsFor(request: Pick<LaunchRequest, 'args' | 'prompt' | 'sessionId' | 'resume'>): string[] {
    const { args, prompt, sessionId, resume: resuming } = request;
    const words = [...args, ...(resuming ? (resume ?? []) : [])].map((word) =>
      word.replaceAll('{id}', sessionId),
    );
    const slot = words.findIndex((word) => word.includes('{prompt}'));
    if (prompt === undefined) return words.filter((_, index) => index !== slot);
    if (slot < 0) return [...words, prompt];
    return words.with(
      slot,
      (words[slot] ?? '').replace('{prompt}', () => prompt),
    );
  }

  return {
    name,
    label: name,
    command,
    resumes: resume !== undefined,
    launch: (request) => ({ args: argumentsFor(request) }),
    unattended: (request) => ({ args: argumentsFor(request) }),
    warnings,
    observe: {
      screen: (text, pane) => readScreen(text) ?? guess(pane?.activity),
      title: ({ title }) => title,
    },
    control: {
      async send(handle, text) {
        // What it is typed into may turn into a dialog at any moment, and nothing would tell.
        if (handle.session.state === 'running' && (screen.permission ?? screen.plan)) {
          throw new Failure(`${name} is at work, and could take the text for the answer to a dialog.`, {
            hint: 'First: ad wait <name>',
          });
        }
        const before = await handle.screen();
        requireNoDialog(readScreen(before));
        await typeLine(handle, text);
        if (!(await until(async () => (await handle.screen()) !== before, REACTION_MS, 50)))
          throw unexpectedScreen(`The text was typed, and ${name} shows no sign of it.`);
        // Its turn may be over before anyone looks.
        return 'command';
      },
      answer: (handle, _dialog, text) => typeLine(handle, text),
      interrupt: (handle) => handle.press(...(keys.interrupt ?? ['C-c'])),
      approve: (handle, dialog) => press(handle, dialog, 'approve'),
      reject: (handle, dialog) => press(handle, dialog, 'reject').then(() => false),
      choose: (handle, dialog, number) => answerWithKeys(handle, dialog, readScreen, String(number)),
      cannot: (dialog, text) =>
        (['approve', 'reject'] as const).filter(
          (action) => !keys[action] || readScreen(text)?.state !== dialog.kind,
        ),
    },
  };
}
