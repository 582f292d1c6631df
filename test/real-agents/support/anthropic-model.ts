import { sendJson, serveModel } from './contained.ts';

export const say = (text) => ({ type: 'text', text });
export const use = (name, input) => ({ type: 'tool_use', name, input });

/**
 * A stand-in for the Messages API. "@@name rest" in a prompt selects `scripts[name](rest, request)`, a list of replies
 * that are played one per request. A reply is a list of blocks, `{ status }` for an error, or `{ hang: true }`.
 */
export function anthropicModel(scripts) {
  let sent = 0;
  return serveModel((url, body, response) => {
    if (url.includes('count_tokens')) return sendJson(response, 200, { input_tokens: 100 });
    if (!url.startsWith('/v1/messages')) return sendJson(response, 200, {});
    const reply = chooseReply(scripts, body);
    if (reply.hang) return undefined;
    if (reply.limitedUntil) {
      const told = { status: 'rejected', reset: reply.limitedUntil, 'representative-claim': 'five_hour' };
      for (const [name, value] of Object.entries(told))
        response.setHeader(`anthropic-ratelimit-unified-${name}`, value);
      return sendJson(response, 429, {
        type: 'error',
        error: { type: 'rate_limit_error', message: 'Limit reached' },
      });
    }
    if (reply.status) {
      return sendJson(response, reply.status, {
        type: 'error',
        error: { type: 'api_error', message: 'scripted failure' },
      });
    }
    return sendReply(response, body, reply, ++sent);
  });
}

function typedText({ role, content }) {
  if (role !== 'user') return '';
  const texts = typeof content === 'string' ? [content] : content.map((block) => block.text ?? '');
  return texts
    .join('\n')
    .replace(/<system-reminder>[\s\S]*?<\/system-reminder>/g, '')
    .trim();
}

function chooseReply(scripts, body) {
  // Side requests, such as for a title, offer no tools.
  if (!body.tools?.length)
    return [say(body.output_config?.format ? '{"title":"Scripted title"}' : 'A summary.')];
  const at = body.messages.findLastIndex(typedText);
  const [, name, rest] = [...typedText(body.messages[at] ?? {}).matchAll(/@@(\w+) ?([^\n<]*)/g)].at(-1) ?? [];
  const played = body.messages.slice(at).filter(({ role }) => role === 'assistant').length;
  return scripts[name]?.(rest, body)[played] ?? [say('Done.')];
}

function sendReply(response, { model, stream }, reply, number) {
  const content = reply.map((block, index) =>
    block.type === 'tool_use' ? { ...block, id: `toolu_${number}_${index}` } : block,
  );
  const stop_reason = content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
  const usage = {
    input_tokens: 100,
    cache_creation_input_tokens: 20,
    cache_read_input_tokens: 300,
    output_tokens: 42,
  };
  const message = { id: `msg_${number}`, type: 'message', role: 'assistant', model, usage };
  if (!stream) return sendJson(response, 200, { ...message, content, stop_reason });

  response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': `req_${number}` });
  const send = (type, fields) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  send('message_start', { message: { ...message, content: [], stop_reason: null } });
  for (const [index, block] of content.entries()) {
    const [empty, delta] =
      block.type === 'text'
        ? [say(''), { type: 'text_delta', text: block.text }]
        : [
            { ...block, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
          ];
    send('content_block_start', { index, content_block: empty });
    send('content_block_delta', { index, delta });
    send('content_block_stop', { index });
  }
  send('message_delta', { delta: { stop_reason }, usage: { output_tokens: 42 } });
  send('message_stop');
  return response.end();
}
