import { sendJson, serveModel } from './contained.ts';

export const say = (text) => ({
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text }],
});
export const call = (name, input, namespace) => ({
  type: 'function_call',
  name,
  namespace,
  arguments: JSON.stringify(input),
});
/** Current models reach the shell and the patch tool through JavaScript. */
export const callInCode = (name, input) => ({
  type: 'custom_tool_call',
  name: 'exec',
  input: `// @exec: {"yield_time_ms": 120000}\ntext(await tools.${name}(${JSON.stringify(input)}))`,
});

const USAGE = { input_tokens: 1000, output_tokens: 50, total_tokens: 1050 };

/**
 * A stand-in for the Responses API. "@@name rest" in a prompt selects `scripts[name](rest)`, a list of replies that
 * are played one per request. A reply is one output item, `{ status }` for an error, or `{ hang: true }`.
 */
export function responsesModel(scripts) {
  let sent = 0;
  return serveModel((url, body, response) => {
    if (!url.endsWith('/responses')) return sendJson(response, 404, {});
    const reply = chooseReply(scripts, body);
    if (reply.hang) return undefined;
    if (reply.limitedUntil)
      return sendJson(response, 429, {
        error: { type: 'usage_limit_reached', plan_type: 'plus', resets_at: reply.limitedUntil },
      });
    if (reply.status) return sendJson(response, reply.status, { error: { message: 'scripted failure' } });
    return sendReply(response, reply, ++sent);
  });
}

function textOf({ content }) {
  return Array.isArray(content) ? content.map((part) => part.text ?? part.encrypted_content).join('\n') : '';
}

function isPrompt(item) {
  if (item.type === 'agent_message') return textOf(item).includes('@@');
  return item.role === 'user' && !textOf(item).startsWith('<');
}

function chooseReply(scripts, { input, text }) {
  // The request for a title asks for structured output.
  if (text?.format) return say('{"title":"Scripted title"}');
  const at = input.findLastIndex(isPrompt);
  const [, name, rest] = /@@(\w+) ?(.*)/.exec(textOf(input[at] ?? {})) ?? [];
  const played = input.slice(at).filter(({ type }) => type?.endsWith('_output')).length;
  return scripts[name ?? 'otherwise']?.(rest)[played] ?? say('Done.');
}

function sendReply(response, reply, number) {
  const item = { ...reply, id: `item_${number}`, ...(reply.name && { call_id: `call_${number}` }) };
  const id = `resp_${number}`;
  const send = (type, fields) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('response.created', { response: { id } });
  if (item.type === 'message') {
    send('response.output_item.added', { item: { ...item, content: [] } });
    send('response.output_text.delta', { item_id: item.id, delta: item.content[0].text });
  }
  send('response.output_item.done', { item });
  send('response.completed', { response: { id, usage: USAGE } });
  return response.end();
}
