import { sendJson, serveModel } from './contained.ts';

export const call = (name, args) => ({ functionCall: { name, args } });

/**
 * A stand-in for the generateContent API. "@@name rest" in a prompt selects `scripts[name](rest, request)`, a list of
 * replies that are played one per request. A reply is a part, `{ status }` for an error, or `{ hang: true }`.
 */
export function geminiModel(scripts) {
  return serveModel((url, body, response) => {
    if (url.includes(':countTokens')) return sendJson(response, 200, { totalTokens: 1000 });
    const reply = chooseReply(scripts, body);
    if (reply.hang) return undefined;
    if (reply.status)
      return sendJson(response, reply.status, { error: { code: reply.status, message: 'scripted failure' } });
    const answer = {
      candidates: [{ content: { role: 'model', parts: [reply] }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 50, totalTokenCount: 1050 },
    };
    if (!url.includes(':stream')) return sendJson(response, 200, answer);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    return response.end(`data: ${JSON.stringify(answer)}\n\n`);
  });
}

function typedText({ role, parts }) {
  const typed = role === 'user' && !parts.some((part) => part.functionResponse);
  return typed ? (parts.at(-1).text ?? '') : '';
}

function chooseReply(scripts, body) {
  // Side requests, such as for a summary, offer no tools.
  if (!body.tools?.length) return { text: 'A summary.' };
  const at = body.contents.findLastIndex(typedText);
  const [, name, rest] = [...typedText(body.contents[at]).matchAll(/@@(\w+) ?([^\n]*)/g)].at(-1) ?? [];
  const played = body.contents.slice(at).filter(({ role }) => role === 'model').length;
  return scripts[name]?.(rest, body)[played] ?? { text: 'Done.' };
}
