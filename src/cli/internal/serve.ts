import { once } from 'node:events';
import { basename, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { type Context, recoverIfNeeded } from '../../app/context.ts';
import { CALLS } from '../../app/hosted/calls.ts';
import { loginEnvironment } from '../../app/hosted/login.ts';
import { sendNews } from '../../app/hosted/news.ts';
import { placeOf } from '../../board/focus.ts';
import { loadBoard } from '../../board/load.ts';
import { requireTask, resolveRow } from '../../board/resolve.ts';
import { needsRestoring } from '../../board/rows.ts';
import { asFailure, Cancelled, Misuse } from '../../errors.ts';
import { caller, onBehalfOf } from '../../host/caller.ts';
import { eraseAll, namesIn } from '../../host/files.ts';
import { shipped } from '../../host/installation.ts';
import { until } from '../../host/processes.ts';
import { type Answer, HEARTBEAT_MS } from '../../hosts/messages.ts';
import { MARK } from '../../ssh/connection.ts';
import { refreshAssets } from '../../store/installed-assets.ts';
import { ensureLauncher } from '../../store/launcher.ts';
import { isHosted } from '../../store/paths.ts';
import { notesOnly } from '../../tasks/progress.ts';
import { reopenTask } from '../../tasks/window.ts';
import { showWindowAlone } from '../../tmux/focus.ts';

function say(message: object): void {
  process.stdout.write(`\n${MARK}${JSON.stringify(message)}\n`);
}

/** `ad serve <verb>`, which another machine runs over ssh. What it has to say comes on standard input. */
export async function serve([verb, id = '']: string[]): Promise<void> {
  if (!isHosted()) throw new Misuse('Only another machine runs this.');
  if (verb === 'installed') return takeOver();
  const controller = new AbortController();
  const context: Context = { ...caller(), signal: controller.signal, progress: notesOnly(() => {}) };
  if (verb === 'attach') return attach(context, id);
  const lines = createInterface({ input: process.stdin });
  const [request] = await once(lines, 'line');
  // A connection that is cut ends the news, but no call: that might leave its work half done.
  lines.on(verb === 'follow' ? 'close' : 'line', () => controller.abort(new Cancelled()));
  try {
    if (verb === 'follow')
      await sendNews(context, Number(request), (news) => say({ ...news, now: Date.now() }));
    else say(await answer(context, JSON.parse(request)));
  } finally {
    process.stdin.destroy();
  }
}

async function answer(
  given: Context,
  { name, input }: { name: string; input: { ref?: string } },
): Promise<Answer> {
  const heartbeat = setInterval(say, HEARTBEAT_MS, {});
  const output = new Writable({
    decodeStrings: false,
    write(text, _, done) {
      say({ output: String(text) });
      done();
    },
  });
  const progress = {
    ...notesOnly(
      (note) => say({ note }),
      (warn) => say({ warn }),
    ),
    output,
  };
  try {
    const call = CALLS.get(name);
    if (!call) throw new Misuse(`There is no call "${name}".`);
    const context = { ...given, progress, env: call.runsPrograms ? await loginEnvironment() : given.env };
    await recoverIfNeeded(context);
    const result = await call.run(context, input as never);
    const { sessions } = await loadBoard(() => {});
    const task = sessions.find(({ session_id }) => session_id === input.ref)?.task_id ?? input.ref;
    const times = sessions.filter(({ task_id }) => task_id === task).map(({ updated_at }) => updated_at);
    return { done: { result, as_of: times.sort().at(-1) } };
  } catch (error) {
    const { message, code, fault, details, hint } = asFailure(error);
    return {
      failure: {
        message,
        code,
        fault,
        details: details.slice(0, 500),
        hint,
        isMisuse: error instanceof Misuse,
      },
    };
  } finally {
    clearInterval(heartbeat);
  }
}

/** Running agents reach this build through the launcher, and the watcher hands over once its own has gone. */
function takeOver(): void {
  ensureLauncher();
  refreshAssets();
  const [place, own] = [dirname(shipped()), basename(shipped())];
  for (const name of namesIn(place)) if (name.startsWith('ad-') && name !== own) eraseAll(join(place, name));
}

async function attach(context: Context, id: string): Promise<void> {
  const look = async () => resolveRow(await loadBoard(() => {}, { inspect: true }), id);
  // A shell in its place would hide that its agent has gone.
  if (needsRestoring(await look())) {
    process.stdout.write('Its agent went down with the host. To bring it back, run: ad restore\n');
    await until(async () => !needsRestoring(await look()), Number.POSITIVE_INFINITY, 1000);
  }
  const row = await look();
  const reopen = async () =>
    onBehalfOf({ ...context, env: await loginEnvironment() }, () => reopenTask(requireTask(row)));
  const place = (await placeOf(row)) ?? (await reopen());
  await showWindowAlone(place.socket, place.pane);
}
