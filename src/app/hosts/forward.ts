import * as z from 'zod/mini';
import { sessionIdSchema } from '../../agents/events.ts';
import { allCommands } from '../../config/commands.ts';
import { loadProject } from '../../config/load.ts';
import { isTable } from '../../config/values.ts';
import { onBehalfOf } from '../../host/caller.ts';
import { readAs } from '../../hosts/messages.ts';
import { idHere } from '../../hosts/mirror.ts';
import { supply } from '../../tasks/hosts/supply.ts';
import { windowOnto } from '../../tasks/hosts/window.ts';
import { withTask } from '../../tasks/lock.ts';
import { plain } from '../../text/plain.ts';
import { callOffLanding } from '../auto/request.ts';
import type { Context } from '../context.ts';
import { about, describeWindow, namesOf, type OnHost } from '../refs.ts';
import { offerTrust } from '../trust.ts';
import type { Call } from './anywhere.ts';
import { callFor } from './call.ts';

/** Runs a use case on the host of the task that it was asked about. */
export function forward(context: Context, call: Call, input: object, where: OnHost): Promise<unknown> {
  return onBehalfOf(context, () => run(context, call, input, where));
}

async function run(context: Context, call: Call, input: object, { row, task }: OnHost): Promise<unknown> {
  const { name } = call;
  if (call.runsPrograms) {
    const project = await loadProject(task.repository, context.progress.warn, task.base);
    if (name === 'test') await offerTrust(context, task.repository, await allCommands(project));
  }
  if (call.runsPrograms || call.needsBase) await supply(task);
  if (call.withdraws) await callOffLanding(context, task);
  const ref = (row.isOneSession && row.session?.on_host?.session_id) || task.id;
  const ask = () => about(row, callFor(context, task, name, { ...input, ref }, z.unknown()));
  // A merge holds the task here, where the host cannot see it.
  const said = await (call.withdraws ? withTask(task, name, ask) : ask());
  const result = call.isVerbatim ? said : asPlainText(said);
  if (isTable(result)) {
    // How things are called and where they are is for this machine to say.
    const id = sessionIdSchema.safeParse(result.session_id).data;
    const window = call.opensWindow && describeWindow(await windowOnto(task));
    const ours = { ...namesOf(row), ...window, session_id: id ? idHere(id, task.host) : null };
    for (const [key, value] of Object.entries(ours)) if (key in result) result[key] = value;
  }
  return readAs(call.result ?? z.never(), task.host, result);
}

function asPlainText(value: unknown): unknown {
  const json = JSON.stringify(value, (_, each) => (typeof each === 'string' ? plain(each) : each));
  return json && JSON.parse(json);
}
