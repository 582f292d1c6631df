import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { Failure } from '../../errors.ts';
import { until } from '../../host/processes.ts';
import { ANSWERS, type Control, type OpenDialog, type PaneHandle } from '../control.ts';
import { answerWithKeys, escapeTurn, unlessOnScreen } from '../keys.ts';
import { draftInTheWay, leftToUser } from '../refusals.ts';
import { answerRequest, requestPayload } from '../requests.ts';
import { bottomLines } from '../screens.ts';
import { readStatusFile } from './evidence.ts';
import { asksForLine, findInputBox, hasQueue } from './input-box.ts';
import { AUTO_MODE_REASON, readScreen, TRUST_REASON } from './screen.ts';
import { currentDraft, requireKeys, send } from './send.ts';

const REDRAW_MS = 3000;
const BETWEEN_TURNS_MS = 300;
const MOST_ROUNDS = 5;

const payloadSchema = z.lazy(() =>
  z.object({
    tool_input: z.looseObject({
      questions: z.optional(
        z.array(
          z.looseObject({ question: z.string(), options: z.array(z.looseObject({ label: z.string() })) }),
        ),
      ),
    }),
  }),
);

type ToolInput = z.infer<typeof payloadSchema>['tool_input'];

/** Answers through the hook that waits beside this very dialog. False if none does. */
function decide({ request }: OpenDialog, decision: (input: ToolInput) => object): boolean {
  const input = request && payloadSchema.safeParse(requestPayload(request)).data?.tool_input;
  if (!request || !input) return false;
  return answerRequest(request, {
    hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: decision(input) },
  });
}

/** Claude Code saves the answer to its offer of auto mode, which is not ours to give. */
async function requireNoOffer(handle: PaneHandle): Promise<void> {
  if (readScreen(await handle.screen())?.reason !== AUTO_MODE_REASON) return;
  throw leftToUser(
    'Claude Code asks whether to make auto mode your default. That changes your settings, so it is left to you.',
  );
}

async function pressInDialog(handle: PaneHandle, dialog: OpenDialog, ...keys: string[]): Promise<void> {
  // The keys would go to the draft.
  if (await currentDraft(handle)) throw draftInTheWay();
  await answerWithKeys(handle, dialog, readScreen, ...keys);
}

async function choose(handle: PaneHandle, dialog: OpenDialog, key: string): Promise<void> {
  await pressInDialog(handle, dialog, key);
  if (!asksForLine(await handle.screen())) return;
  await answerWithKeys(handle, dialog, readScreen, 'Enter');
}

/** The cursor starts on "No, exit", and a key that comes while Claude Code is still starting is lost. */
async function moveToTrust(handle: PaneHandle, dialog: OpenDialog): Promise<void> {
  const isOnYes = async () => /❯ (\d\. )?Yes, I trust/.test(await handle.screen());
  for (let attempt = 0; attempt < 3 && !(await isOnYes()); attempt++) {
    await pressInDialog(handle, dialog, 'Down');
    await until(isOnYes, REDRAW_MS, 50);
  }
  if (!(await isOnYes())) throw leftToUser('The dialog takes no keys.');
}

function plainYes(screen: string): string | undefined {
  return [...screen.matchAll(/([\dy])\. Yes(, manually approve edits|, I trust this.*)?$/gm)].at(-1)?.[1];
}

function answersTo(questions: NonNullable<ToolInput['questions']>, text: string): Record<string, string> {
  const replies = questions.length === 1 ? [text] : text.split('\n');
  if (replies.length !== questions.length) {
    throw new Failure(`It has asked ${questions.length} questions:`, {
      details: questions.map(({ question }) => question),
      hint: 'Send one line for each.',
    });
  }
  return Object.fromEntries(
    questions.map(({ question, options }, index) => {
      const reply = replies[index]?.trim() ?? '';
      const chosen = reply.split(',').map((number) => options[Number(number) - 1]?.label);
      return [question, chosen.every(Boolean) ? chosen.join(', ') : reply];
    }),
  );
}

export const control: Control = {
  send,

  async interrupt(handle) {
    await requireNoOffer(handle);
    const isRunning = async () =>
      (readStatusFile(handle.session) ?? readScreen(await handle.screen()))?.state === 'running';
    // Each queued message begins a turn of its own, after a few milliseconds of rest.
    const isAtWork = async () => (await isRunning()) || sleep(BETWEEN_TURNS_MS).then(isRunning);
    const { subagents, phase, state } = handle.session;
    const onlyWaits = subagents.length > 0 && phase === 'between_turns' && state === 'running';
    for (let round = 0; round < MOST_ROUNDS && !onlyWaits; round++) {
      const hadQueue = hasQueue(await handle.screen());
      await escapeTurn(handle, requireKeys(handle, 'cancel'), isAtWork);
      if (!hadQueue || !(await isAtWork())) break;
    }
    if (subagents.length === 0 || !(await isAtWork())) return;
    // Only Ctrl-C reaches subagents in the background, and it would clear a draft instead.
    if (await currentDraft(handle)) throw draftInTheWay();
    await handle.press('C-c');
  },

  async approve(handle, dialog) {
    // A plan is approved only together with the mode to go on in.
    const leavingPlanMode = {
      updatedPermissions: [{ type: 'setMode', mode: 'default', destination: 'session' }],
    };
    const allow = (updatedInput: ToolInput) => ({
      behavior: 'allow',
      ...(dialog.kind === 'plan' && { updatedInput, ...leavingPlanMode }),
    });
    if (decide(dialog, allow)) return;
    await requireNoOffer(handle);
    const screen = await handle.screen();
    if (dialog.reason === TRUST_REASON && !asksForLine(screen)) {
      await moveToTrust(handle, dialog);
      return pressInDialog(handle, dialog, 'Enter');
    }
    const key = plainYes(screen);
    if (!key) throw leftToUser('That dialog has no plain "Yes".');
    return choose(handle, dialog, key);
  },

  async reject(handle, dialog, reason) {
    const deny = () => ({
      behavior: 'deny',
      message: reason ?? 'The user rejected this.',
      interrupt: !reason,
    });
    if (decide(dialog, deny)) return true;
    await requireNoOffer(handle);
    await pressInDialog(handle, dialog, 'Escape');
    return false;
  },

  choose: (handle, dialog, number) => choose(handle, dialog, String(number)),

  cannot(dialog, screen) {
    if (dialog.request && requestPayload(dialog.request)) return [];
    const seen = readScreen(screen);
    // With an input box on the screen, the dialog waits behind a draft.
    if (seen?.reason === AUTO_MODE_REASON || findInputBox(bottomLines(screen, 40))) return [...ANSWERS];
    return unlessOnScreen(
      dialog,
      seen,
      dialog.reason === TRUST_REASON || plainYes(screen) ? [] : ['approve'],
    );
  },

  async answer(handle, dialog, text) {
    const allow = (input: ToolInput) => ({
      behavior: 'allow',
      updatedInput: { ...input, answers: answersTo(input.questions ?? [], text) },
    });
    if (decide(dialog, allow)) return;
    if (/^\d$/.test(text)) return choose(handle, dialog, text);
    const other = /(\d)\. Type something/.exec(await handle.screen())?.[1];
    if (!other) throw leftToUser('That question takes no typed answer from here.');
    await pressInDialog(handle, dialog, other);
    await sleep(300);
    return handle.paste(text, 'Enter');
  },
};
