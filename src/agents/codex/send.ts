import { join } from 'node:path';
import { Failure } from '../../errors.ts';
import { caller } from '../../host/caller.ts';
import { until } from '../../host/processes.ts';
import { capture } from '../../host/run.ts';
import type { PaneHandle, Receipt } from '../control.ts';
import {
  DRAW_MS,
  POLL_MS,
  pasteDraft,
  type ReadDraft,
  submitDraft,
  withoutCompletion,
} from '../input-box.ts';
import { pressable } from '../key-bindings.ts';
import { draftInTheWay, noInputBox, requireNoCommand, requireNoDialog } from '../refusals.ts';
import { boundKeys, codexHome, loadConfig } from './config.ts';
import { isMidTurn } from './rollout.ts';
import { isStartingUp, readActivity, readDraft, readScreen, showsSideConversation } from './screen.ts';

const QUEUE_MS = 30_000;
/** For the time in which no key may be pressed to ask it. */
const COMMANDS = `agents approve archive btw cd clear compact config copy daemon delete diff exit experimental export
  fast fork goal hooks ide import init keymap logout mcp memories mention model new permissions pets plan plugins
  presets pwd quit raw rc recap rename resume review side skills status statusline theme title tui vim voice warnings
  worktree`;

/** At work, Codex may open a dialog at any instant, and Enter would approve it. Its queue takes no keys. */
export async function send(handle: PaneHandle, text: string): Promise<Receipt> {
  const { program, session } = handle;
  // Until a hook has been heard, what looks like work may be Codex starting up.
  const isUp = async () => !isStartingUp(await handle.screen()) && !(await isAtWork(handle));
  if (session.pid === null) await until(isUp, DRAW_MS, POLL_MS);
  if (session.state !== 'running' || !(await isAtWork(handle))) return type(handle, text);
  requireNoCommand(text, COMMANDS);
  if (program && session.conversation) return enqueue(handle, program, text);
  throw new Failure('Codex is at work and has not named its conversation, so nothing can be queued for it.', {
    hint: 'Send it again after: ad wait <name>',
  });
}

export async function isAtWork(handle: PaneHandle): Promise<boolean> {
  if (isMidTurn(handle.session)) return true;
  return (readActivity(await handle.pane()) ?? readScreen(await handle.screen()))?.state === 'running';
}

/** The session's own, whatever this process was given. A rollout is <home>/sessions/<year>/<month>/<day>/<file>. */
function environmentOf({ session: { conversation }, env }: PaneHandle): NodeJS.ProcessEnv {
  const home = conversation ? join(conversation, '../../../../..') : codexHome(env);
  return { ...caller().env, CODEX_HOME: home, ...env };
}

export async function requireKeys(
  handle: PaneHandle,
  action: Parameters<typeof boundKeys>[1],
): Promise<string[]> {
  const directory = handle.session.directory ?? '/';
  const config = await loadConfig({ directory, args: handle.args, env: environmentOf(handle) });
  return pressable(boundKeys(config, action));
}

async function enqueue(handle: PaneHandle, program: string, text: string): Promise<Receipt> {
  const { session_id, directory } = handle.session;
  const { code, stderr } = await capture(program, ['queue', '--thread', session_id, `--message=${text}`], {
    cwd: directory ?? undefined,
    env: environmentOf(handle),
    timeout: QUEUE_MS,
  });
  if (code !== 0) throw new Failure('Codex did not queue the text.', { details: stderr.trim().split('\n') });
  return 'queued';
}

async function type(handle: PaneHandle, text: string): Promise<Receipt> {
  if (showsSideConversation(await handle.screen()))
    throw new Failure('A side conversation is open, and would take the text.', {
      hint: 'Close that first: ad open <name>',
    });
  const keys = await requireKeys(handle, 'submit');
  const shown = async () => readDraft(await handle.screen({ colour: true }));
  const draft = async () => {
    const typed = await shown();
    if (typed === undefined) requireNoDialog(readScreen(await handle.screen()));
    return typed;
  };
  if (!(await until(async () => (await draft()) !== undefined, DRAW_MS, POLL_MS))) throw noInputBox();
  if ((await draft()) !== '') throw draftInTheWay();

  const name = /^\/[\w:-]+(?=\s|$)/.exec(text)?.[0];
  const isCommand = name !== undefined && (await hasCommand(handle, name, draft));
  // After a space, neither `!` nor `/` means anything. Codex drops it.
  await pasteDraft(handle, withoutCompletion(isCommand ? text : text.replace(/^[!/]/, ' $&')), draft);
  await submitDraft(handle, keys, async () => !(await shown()));
  return isCommand ? 'command' : 'turn';
}

/** Only Codex knows which commands it has, and lists those that fit what is typed. Ctrl-C clears that in every mode. */
async function hasCommand(handle: PaneHandle, name: string, draft: ReadDraft): Promise<boolean> {
  await pasteDraft(handle, name, draft);
  const isListed = new RegExp(`^[› ] ${name} {2,}\\S`, 'm').test(await handle.screen());
  await handle.press('C-c');
  if (!(await until(async () => (await draft()) === '', DRAW_MS, POLL_MS))) throw draftInTheWay();
  return isListed;
}
