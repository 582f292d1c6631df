import { Failure } from '../../errors.ts';
import { until } from '../../host/processes.ts';
import { capture } from '../../host/run.ts';
import type { Remote } from '../control.ts';
import { draftInTheWay, noInputBox, requireNoDialog, unexpectedScreen } from '../refusals.ts';
import { hasSubagentsAtWork } from './rollout.ts';
import { readDraft, readScreen } from './screen.ts';
import { readActivity } from './title.ts';

export const DRAW_MS = 10_000;
export const POLL_MS = 50;
const QUEUE_MS = 30_000;

/** At work, Codex may open a dialog at any instant, and Enter would approve it. Its queue takes no keys. */
export async function send(remote: Remote, text: string): Promise<void> {
  const { program, session } = remote;
  // Until a hook has been heard, what looks like work may be Codex starting up.
  if (session.pid === null) await until(async () => !(await isAtWork(remote)), DRAW_MS, POLL_MS);
  const atWork = session.state === 'running' && (hasSubagentsAtWork(session) || (await isAtWork(remote)));
  if (!atWork) return type(remote, text);
  if (program && session.conversation) return enqueue(remote, program, text);
  throw new Failure('Codex is at work and has not named its conversation, so nothing can be queued for it.', {
    hint: 'Send it again after: ad wait',
  });
}

export async function isAtWork(remote: Remote): Promise<boolean> {
  return (readActivity(await remote.pane()) ?? readScreen(await remote.screen()))?.state === 'running';
}

async function enqueue({ session, env }: Remote, program: string, text: string): Promise<void> {
  const { code, stderr } = await capture(
    program,
    ['queue', '--thread', session.session_id, `--message=${text}`],
    { cwd: session.directory ?? undefined, env: { ...process.env, ...env }, timeout: QUEUE_MS },
  );
  if (code !== 0) throw new Failure('Codex did not queue the text.', { details: stderr.trim().split('\n') });
}

async function type(remote: Remote, text: string): Promise<void> {
  const draft = async () => {
    const typed = readDraft(await remote.screen({ colour: true }));
    if (typed === undefined) requireNoDialog(readScreen(await remote.screen()));
    return typed;
  };
  if (!(await until(async () => (await draft()) !== undefined, DRAW_MS, POLL_MS))) throw noInputBox();
  if ((await draft()) !== '') throw draftInTheWay();

  // After a last word such as `@file` or `$skill`, Enter would pick from a list of completions.
  await remote.paste(/(^|\s)[@$/]\S*$/.test(text) ? `${text} ` : text);
  if (!(await until(async () => Boolean(await draft()), DRAW_MS, POLL_MS)))
    throw unexpectedScreen('The text did not appear in the input box, so it was not submitted.');
  await remote.press('Enter');
  // The next sender must not take this text for a draft.
  await until(async () => !readDraft(await remote.screen({ colour: true })), DRAW_MS, POLL_MS);
}
