import type { Properties, Server, SessionInfo } from './api.ts';
import { DIALOG_GONE, type Order } from './link.ts';
import type { Tracker } from './tracker.ts';

export async function obey(
  order: Order & { session: string },
  tracker: Tracker,
  server: Server,
): Promise<unknown> {
  if (order.session !== tracker.current) throw new Error('OpenCode has moved to another conversation.');
  const session = `/session/${order.session}`;
  if (order.action === 'send') {
    // Left out, these fall back to the defaults, which would take a session out of plan mode.
    const { agent, model } = (await server('get', session)) as SessionInfo;
    const [, command, rest = ''] = /^\/(\S+)\s*(.*)$/s.exec(order.text) ?? [];
    const known = command ? ((await server('get', '/command')) as { name: string }[]) : [];
    if (known.some(({ name }) => name === command)) {
      const body = { command, arguments: rest, agent, model: model && `${model.providerID}/${model.id}` };
      // It answers only when the turn is over. ad sees for itself whether one begins.
      return void server('post', `${session}/command`, { ...body, variant: model?.variant }).catch(() => {});
    }
    return server('post', `${session}/prompt_async`, {
      agent,
      model: model && { providerID: model.providerID, modelID: model.id },
      variant: model?.variant,
      parts: [{ type: 'text', text: order.text }],
    });
  }
  if (order.action === 'interrupt') {
    const open = [...tracker.requests];
    await server('post', `${session}/abort`);
    // An abort leaves its dialogs on the screen.
    for (const [id, { questions, sessionID = '' }] of open) {
      if ((await tracker.addressOf(sessionID)).session !== order.session) continue;
      const closing = questions
        ? server('post', `/question/${id}/reject`)
        : server('post', `/permission/${id}/reply`, { reply: 'reject' });
      await closing.catch(() => {});
    }
    return undefined;
  }

  const request = tracker.requests.get(order.request);
  if (!request) throw new Error(DIALOG_GONE);
  if (request.questions) {
    const question = `/question/${order.request}`;
    if (order.action === 'reject') return server('post', `${question}/reject`);
    if (order.action === 'approve') throw new Error('That is a question, which needs an answer.');
    return server('post', `${question}/reply`, { answers: answersTo(request, order.text) });
  }
  if (order.action === 'answer') throw new Error('That dialog takes only yes or no.');
  const reply =
    order.action === 'approve'
      ? { reply: order.always ? 'always' : 'once' }
      : { reply: 'reject', message: order.reason };
  return server('post', `/permission/${order.request}/reply`, reply);
}

/** Several questions get a line each. */
function answersTo({ questions = [] }: Properties, text: string): string[][] {
  const replies = questions.length > 1 ? text.split('\n') : [text];
  if (replies.length < questions.length || replies.length > Math.max(1, questions.length))
    throw new Error(`It has asked ${questions.length} questions. Send one line for each.`);
  return replies.map((reply, index) => {
    const { options = [], multiple } = questions[index] ?? {};
    const labels = options.map(({ label }) => label);
    const named = labels.find((label) => label.toLowerCase() === reply.trim().toLowerCase());
    const numbered = (multiple ? reply.split(',') : [reply]).map(
      (number) => labels[Number(number) - 1] ?? '',
    );
    return named ? [named] : numbered.every(Boolean) ? numbered : [reply];
  });
}
