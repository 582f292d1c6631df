import { type Context, recoverIfNeeded, type UseCase } from '../app/context.ts';
import { handBackHint } from '../app/hand-back.ts';
import { merge } from '../app/merge.ts';
import { newTask } from '../app/new.ts';
import { pullRequest, pullRequestLines } from '../app/pull-request.ts';
import { findTask } from '../app/refs.ts';
import { remove } from '../app/remove.ts';
import { resume } from '../app/resume.ts';
import { approve, reject, send, stop } from '../app/talk.ts';
import { undo } from '../app/undo.ts';
import { offerWiring } from '../app/wiring.ts';
import { Failure } from '../errors.ts';
import type { Action, Verb } from './actions.ts';

/** Each calls a use case, and returns what to say of its result. */
const VERBS: Record<Verb, UseCase<Action['input'], string | undefined>> = {
  approve: (context, input) =>
    approve(context, input).then(({ label, answered }) => `${label} approved: ${answered}`),
  reject: async (context, input) => {
    const { label, answered } = await reject(context, { ...input, reason: input.text });
    return `${label} rejected: ${answered}`;
  },
  send: async (context, input) => void (await send(context, input)),
  stop: async (context, input) => void (await stop(context, input)),
  resume: async (context, input) => {
    const resumed = await resume(context, input);
    await offerWiring(context, resumed);
    return `${resumed.label} resumed in pane ${resumed.pane}`;
  },
  new: async (context) => {
    const task = await newTask(context, {});
    await offerWiring(context, task);
    return `${task.name} is on ${task.branch} in ${task.directory}`;
  },
  merge: async (context, { ref }) => {
    const task = await findTask(context, ref);
    const { commit } = await merge(context, { ref }).catch((error) => {
      if (!(error instanceof Failure)) throw error;
      throw new Failure(error.message, {
        ...error,
        hint: [error.hint, handBackHint(task, error)].join('\n').trim(),
      });
    });
    return `${task.name} landed on ${task.base} as ${commit.slice(0, 7)}`;
  },
  pr: (context, { ref }) =>
    pullRequest(context, { ref }).then((result) => pullRequestLines(result).join('\n')),
  rm: (context, input) =>
    remove(context, input).then(({ name }) => `Removed ${name}. To bring it back, press u.`),
  undo: (context) => undo(context, {}).then(({ name, directory }) => `${name} is back in ${directory}`),
};

export async function perform(context: Context, { verb, input, doing, directory }: Action): Promise<string> {
  await recoverIfNeeded(context);
  return (
    (await VERBS[verb]({ ...context, directory: directory ?? context.directory }, input)) ?? `${doing}: done.`
  );
}
